// The inputs, outputs and options of a call in C++. Include redux.hpp, which has the calls.
#pragma once

#include <optional>
#include <redux/map.hpp>

namespace redux {
inline namespace v1_1 {

class Library;

// Made from an array in the GPU's memory, or from nullptr. Not from 0 or {}, which are streams.
class Output {
 public:
  template <class Holder, detail::IfArray<Holder> = 0>
  Output(Holder&& holder)  // NOLINT(bugprone-forwarding-reference-overload): an Output is no array
      : data_(detail::address_in(holder)),
        dtype_(dtype_of<detail::ElementIn<Holder>>),
        size_(detail::size_in(holder)) {}
  template <class Null, std::enable_if_t<std::is_null_pointer_v<Null>, long> = 0>
  Output(Null /*none*/) : Output(nullptr, Dtype::automatic) {}
  Output(void* pointer, Dtype dtype) : data_(pointer), dtype_(dtype) {}

  void* data() const { return data_; }
  Dtype dtype() const { return dtype_; }
  std::uint64_t room() const { return size_; }  // unknown_size unless it is a range

  void check_room(const Shape& shape, const char* name = "the output") const {
    if (size_ != detail::unknown_size) detail::require_room(size_, shape.reach_of_results(), name);
  }

 private:
  void* data_;
  Dtype dtype_;
  std::uint64_t size_ = detail::unknown_size;
};

// Made from an array in the GPU's memory, from a list or from a map. For `dot`, from two of those
// in braces.
class Input {
 public:
  template <class Holder, detail::IfArray<const Holder&> = 0>
  Input(const Holder& holder)
      : Input(detail::address_in(holder), dtype_of<detail::ElementIn<const Holder&>>) {
    size_ = detail::size_in(holder);
  }
  Input(const void* pointer, Dtype dtype) : Input(pointer, nullptr, dtype) {}
  Input(const void* first, const void* second, Dtype dtype)
      : data_(first), second_data_(second), dtype_(dtype), is_pair_(second != nullptr) {}
  Input(const Map& map) : map_(map) {}
  Input(const ArrayList& list) : list_(std::make_shared<Value>(list)) {}
  Input(const Input& first, const Input& second)
      : data_(first.data_),
        second_data_(second.data_),
        dtype_(first.dtype_),
        is_pair_(true),
        size_(std::min(first.size_, second.size_)) {
    if (first.map_ || second.map_ || first.list_ || second.list_) {
      map_ = joined(first.as_map("first_input"), second.as_map("second_input"));
    } else if (first.dtype_ != second.dtype_) {
      throw Error(REDUX_ERROR_INVALID_ARGUMENT, "the two inputs are not of one dtype");
    }
  }

  const void* data() const { return data_; }
  const void* second_data() const { return second_data_; }
  Dtype dtype() const { return dtype_; }
  bool is_map() const { return map_.has_value(); }
  const Value* list() const { return list_.get(); }  // null if it is none

  // An array is the map that only names it.
  Map as_map(const std::string& name = "x") const {
    if (map_) return *map_;
    if (list_) return map(name, {{name, *list_}});
    if (!is_pair_) return map(name, {{name, {data_, dtype_}}});
    return map({name, "y"}, {{name, {data_, dtype_}}, {"y", {second_data_, dtype_}}});
  }

  void check_room(const Shape& shape, const char* name = "the input") const {
    if (size_ != detail::unknown_size) detail::require_room(size_, shape.reach(), name);
  }

 private:
  static Map joined(const Map& first, const Map& second) {
    std::vector<std::string> expressions = first.expressions();
    std::vector<Operand> operands = first.operands();
    expressions.insert(expressions.end(), second.expressions().begin(), second.expressions().end());
    for (const Operand& operand : second.operands()) {
      const auto is_same = [&](const Operand& other) {
        return other.name == operand.name && other.value == operand.value;
      };
      if (std::none_of(operands.begin(), operands.end(), is_same)) operands.push_back(operand);
    }
    return {std::move(expressions), std::move(operands)};
  }

  const void* data_ = nullptr;
  const void* second_data_ = nullptr;
  Dtype dtype_ = Dtype::automatic;
  bool is_pair_ = false;
  std::uint64_t size_ = detail::unknown_size;
  std::optional<Map> map_;
  std::shared_ptr<const Value> list_;
};

// Offsets and an index may be held as any array may.
template <class Holder, detail::IfHeld<Holder> = 0>
Shape segments(const Holder& offsets, Count count, Count total) {
  detail::require_room(detail::size_in(offsets), count.value() + 1, "the array of offsets");
  return segments(detail::address_in(offsets), count, total);
}

template <class Holder, detail::IfHeld<Holder> = 0>
Shape segments(const Holder& begins, const Holder& ends, Count count, Count total) {
  detail::require_room(std::min(detail::size_in(begins), detail::size_in(ends)), count.value(),
                       "an array of offsets");
  return segments(detail::address_in(begins), detail::address_in(ends), count, total);
}

template <class Holder, detail::IfHeld<Holder> = 0>
Shape segments_by_index(const Holder& index, Count count, Count total, int* fault = nullptr) {
  detail::require_room(detail::size_in(index), total.value(), "the index");
  return segments_by_index(detail::address_in(index), count, total, fault);
}

namespace detail {

template <class... Types>
inline constexpr bool are_distinct = true;
template <class First, class... Others>
inline constexpr bool are_distinct<First, Others...> =
    (!std::is_same_v<First, Others> && ...) && are_distinct<Others...>;

}  // namespace detail

// Made from at most one of each kind, in any order: `Mode::fast`, or `{Mode::fast, workspace}`.
struct Options {
  Options() = default;
  Options(Mode choice) { set(choice); }
  Options(InputState choice) { set(choice); }
  Options(Nan choice) { set(choice); }
  Options(Ddof choice) { set(choice); }
  Options(Workspace& choice) { set(choice); }
  Options(const Where& choice) { set(choice); }
  Options(const Library& choice) { set(choice); }
  template <class... Choices, std::enable_if_t<(sizeof...(Choices) > 1) &&
                                                   detail::are_distinct<std::decay_t<Choices>...>,
                                               int> = 0>
  Options(Choices&&... choices) {
    (set(choices), ...);
  }

  Mode mode = Mode::automatic;
  InputState input_state = InputState::cold;
  Dtype accumulator = Dtype::automatic;
  Nan nan = Nan::propagate;
  Ddof ddof{};
  Workspace* workspace = nullptr;
  Where where;
  const Library* library = nullptr;  // in place of the default one

 private:
  void set(Mode choice) { mode = choice; }
  void set(InputState choice) { input_state = choice; }
  void set(Nan choice) { nan = choice; }
  void set(Ddof choice) { ddof = choice; }
  void set(Workspace& choice) { workspace = &choice; }
  void set(const Where& choice) { where = choice; }
  void set(const Library& choice) { library = &choice; }
};

}  // namespace v1_1
}  // namespace redux
