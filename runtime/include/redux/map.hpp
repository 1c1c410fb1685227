// The maps and masks of the C++ interface. Include redux.hpp, which has the calls.
//
//   redux::sum(redux::map("fabs(a - b) * w", {{"a", a}, {"b", b}, {"w", 0.5f}}), n, out);
//   redux::mean(x, n, out, stream, redux::where(mask));
#pragma once

#include <cstring>
#include <initializer_list>
#include <memory>
#include <redux/pointers.hpp>
#include <string>
#include <tuple>
#include <vector>

namespace redux {
inline namespace v1_1 {

// What a name stands for. Made from a number, from an array that lies as the call's shape says, or
// by one of the functions below.
class Value {
 public:
  template <class Holder, detail::IfArray<const Holder&> = 0>
  Value(const Holder& holder)
      : Value(detail::address_in(holder), dtype_of<detail::ElementIn<const Holder&>>) {
    size_ = detail::size_in(holder);
    width_ = sizeof(detail::ElementIn<const Holder&>);
  }
  Value(const void* pointer, Dtype dtype) : data_(pointer), dtype_(dtype) {}
  // So many elements, as an item of a list needs.
  template <class Holder, detail::IfArray<const Holder&> = 0>
  Value(const Holder& holder, Count size) : Value(holder) {
    detail::require_room(size_, size.value(), "the array");
    size_ = size.value();
  }
  template <class Holder, class Size, detail::IfArray<const Holder&> = 0>
  Value(const std::pair<Holder, Size>& sized) : Value(sized.first, sized.second) {}
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, long> = 0>
  Value(Number number) : dtype_(dtype_of<Number>), role_(REDUX_ROLE_SCALAR) {
    std::memcpy(&scalar_, &number, sizeof number);
  }

  bool operator==(const Value& other) const {
    const auto all = [](const Value& of) {
      return std::tie(of.data_, of.dtype_, of.role_, of.sizes_, of.strides_, of.scalar_);
    };
    return all(*this) == all(other);
  }

  bool is_list() const { return role_ == REDUX_ROLE_LIST || role_ == REDUX_ROLE_MASK_LIST; }
  // Of a list.
  std::uint64_t count() const { return size_; }
  const redux_array* arrays() const { return static_cast<const redux_array*>(data_); }

  // It points into this value and `name`.
  redux_operand to_c(const std::string& name, const Shape& shape) const {
    const bool is_bits = role_ == REDUX_ROLE_BITMASK;
    if (size_ != detail::unknown_size && !is_list()) {
      const std::uint64_t reach = sizes_.empty()
                                      ? shape.reach()
                                      : detail::reach_of(sizes_.size(), sizes_.data(), strides());
      detail::require_room(size_,
                           is_bits ? (first_bit_ + reach + 8 * width_ - 1) / (8 * width_) : reach,
                           "the operand " + name);
    }
    return {name.c_str(),
            role_ == REDUX_ROLE_SCALAR ? &scalar_ : data_,
            static_cast<redux_dtype>(dtype_),
            role_,
            sizes_.size(),
            sizes_.data(),
            strides(),
            first_bit_};
  }

 private:
  friend Value view(Value, const List<Count>&, const List<Step>&);
  friend Value table(Value, Count, Step);
  friend Value device_scalar(Value);
  friend class Where;
  friend class ArrayList;

  const std::int64_t* strides() const { return strides_.empty() ? nullptr : strides_.data(); }

  Value& become(redux_role role) {
    if (role_ == REDUX_ROLE_LIST && role == REDUX_ROLE_MASK) {
      role_ = REDUX_ROLE_MASK_LIST;
      return *this;
    }
    if (role_ != REDUX_ROLE_ARRAY) {
      throw Error(REDUX_ERROR_INVALID_ARGUMENT,
                  "only an array can have a shape, or be a table or a mask");
    }
    role_ = role;
    return *this;
  }

  const void* data_ = nullptr;
  Dtype dtype_;
  redux_role role_ = REDUX_ROLE_ARRAY;
  std::uint64_t size_ = detail::unknown_size;  // of a range
  std::uint64_t width_ = 1;                    // and of each of its elements
  std::vector<std::uint64_t> sizes_;
  std::vector<std::int64_t> strides_;
  std::uint64_t scalar_ = 0;
  std::uint64_t first_bit_ = 0;
  std::shared_ptr<const void> items_;  // that a list's `data_` points into
};

// What list() gives. It stands wherever an input, an operand or a mask does, and copies are cheap.
class ArrayList : public Value {
 public:
  explicit ArrayList(std::vector<Value> given) : Value(nullptr, Dtype::automatic) {
    const auto items = std::make_shared<Items>(Items{std::move(given), {}});
    items->c.reserve(items->values.size());
    for (const Value& item : items->values) items->c.push_back(to_c(item, items->c.size()));
    data_ = items->c.data();
    size_ = items->c.size();
    role_ = REDUX_ROLE_LIST;
    items_ = items;
  }

 private:
  struct Items {
    std::vector<Value> values;
    std::vector<redux_array> c;
  };

  static redux_array to_c(const Value& item, std::size_t number) {
    const std::size_t rank = item.sizes_.size();
    const bool has_room =
        rank == 0 ? item.size_ != detail::unknown_size
                  : detail::reach_of(rank, item.sizes_.data(), item.strides()) <= item.size_;
    if (item.role_ != REDUX_ROLE_ARRAY || !has_room) {
      throw Error(
          REDUX_ERROR_INVALID_ARGUMENT,
          "item " + std::to_string(number) +
              " of the list is not a vector, a {pointer, size} or a view() that fits its array");
    }
    return {item.data_,
            rank == 0 ? item.size_ : 0,
            rank,
            item.sizes_.data(),
            item.strides(),
            static_cast<redux_dtype>(item.dtype_),
            0};
  }
};

// Each item is a vector or a span, a {pointer, size}, or a view(). Reduce it over joined() or
// each().
inline ArrayList list(std::vector<Value> items) { return ArrayList(std::move(items)); }

// From any container of those.
template <class Items, class = decltype(std::begin(std::declval<const Items&>()))>
ArrayList list(const Items& items) {
  return ArrayList(std::vector<Value>(std::begin(items), std::end(items)));
}

// An array with a shape of its own, which is broadcast to the call's by NumPy's rules. Strides are
// as in axes().
inline Value view(Value elements, const List<Count>& sizes, const List<Step>& strides = {}) {
  Value& made = elements.become(REDUX_ROLE_ARRAY);
  made.sizes_.clear();
  made.strides_.clear();
  for (const Count& size : sizes.numbers()) made.sizes_.push_back(size.value());
  detail::take_strides(strides, made.sizes_.size(), "view", made.strides_);
  if (made.sizes_.empty()) {
    made.sizes_ = {1};
    made.strides_ = {0};
  }
  return elements;
}

// An array that expressions index, as in x[col]. An index outside it gives NaN, or for integers 0.
inline Value table(Value elements, Count length, Step stride = 1) {
  return view(std::move(elements), {length}, {stride}).become(REDUX_ROLE_TABLE);
}

// A scalar that is in the GPU's memory, such as the result of another reduction.
inline Value device_scalar(Value element) {
  return view(std::move(element), {}).become(REDUX_ROLE_DEVICE_SCALAR);
}

struct Operand {
  std::string name;
  Value value;
};

// Expressions over named operands. It stands wherever an input does, and copies are cheap.
class Map {
 public:
  Map(std::vector<std::string> expressions, std::vector<Operand> operands)
      : parts_(std::make_shared<Parts>(Parts{std::move(expressions), std::move(operands)})) {}

  const std::vector<std::string>& expressions() const { return parts_->expressions; }
  const std::vector<Operand>& operands() const { return parts_->operands; }

 private:
  struct Parts {
    std::vector<std::string> expressions;
    std::vector<Operand> operands;
  };

  std::shared_ptr<const Parts> parts_;
};

// One that was given a list of expressions, and so gives a list of results on the host.
struct Maps : Map {
  using Map::Map;
};

// The expression is CUDA C++ over the operands' names and `i`, the index along the run.
inline Map map(const std::string& expression, std::vector<Operand> operands = {}) {
  return {std::vector<std::string>(1, expression), std::move(operands)};
}

inline Maps map(std::initializer_list<std::string> expressions,
                std::vector<Operand> operands = {}) {
  return {expressions, std::move(operands)};
}

// An option of a call: only the elements that the mask shows are reduced.
class Where {
 public:
  Where() = default;
  Where(Value mask, redux_role role, std::uint64_t first_bit = 0) {
    mask.become(role).first_bit_ = first_bit;
    mask_ = std::make_shared<Operand>(Operand{"where", std::move(mask)});
  }

  // Null if there is none.
  const Operand* mask() const { return mask_.get(); }

 private:
  std::shared_ptr<const Operand> mask_;
};

inline Where where(Value bools) { return {std::move(bools), REDUX_ROLE_MASK}; }

// As Arrow lays a mask out: element i is bit (first_bit + i) % 8 of byte (first_bit + i) / 8.
inline Where where_bits(Value bytes, Count first_bit = 0) {
  return {std::move(bytes), REDUX_ROLE_BITMASK, first_bit.value()};
}

}  // namespace v1_1
}  // namespace redux
