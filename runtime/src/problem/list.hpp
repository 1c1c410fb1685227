// A list of arrays for each operand, as the table that a kernel reads. It holds no address, so one
// serves every call whose arrays have the same shapes.
#pragma once

#include <redux/redux.h>

#include <span>
#include <string_view>
#include <vector>

#include "runtime/src/problem/placement.hpp"

namespace redux::core {

// One operand's arrays. The name is for messages.
struct Arrays {
  std::string_view name;
  std::span<const redux_array> all;

  // That stands for them all. Floats may be mixed, and then it is f32 or f64.
  Dtype dtype() const;
  // "item 3 of the list"
  std::string label(std::size_t item) const;
};

class List {
 public:
  // Refuses a bad array, and operands whose arrays differ in shape.
  List(std::span<const Arrays> operands, Order order);

  // Where one array lies, from its caller's pointer.
  struct Place {
    Extent extent;
    std::int64_t shift;  // to where the kernel starts
    Dtype dtype;
  };

  int operands() const { return operands_; }
  Dtype dtype(int operand) const { return dtypes_[operand]; }
  std::uint64_t count() const { return items_.size(); }
  std::uint64_t elements() const { return offsets_.back(); }
  const Place& place(std::size_t item, int operand) const {
    return places_[item * operands_ + operand];
  }

  std::size_t table_bytes() const;
  // The addresses are those of each operand of the first item, then of the second, and so on.
  std::vector<char> table(std::span<const void* const> addresses) const;

 private:
  using Item = kernel::ListItem<1>;  // but for its addresses

  void add(std::span<const Arrays> operands, Order order);
  std::size_t item_bytes() const { return sizeof(Item) + (operands_ - 1) * sizeof(void*); }

  int operands_;
  std::vector<Dtype> dtypes_;
  std::vector<std::uint64_t> offsets_{0};
  std::vector<Item> items_;
  std::vector<Place> places_;
  Loops loops_;
};

// Of layout `list` or `each`.
// That its table takes of the scratch memory. 0 if it has no list.
inline std::uint64_t table_bytes_of(const Placement& placement) {
  return placement.list ? kernel::in_lines(placement.list->table_bytes()) : 0;
}

PlacedShape place_list(Layout layout, std::span<const Arrays> operands, Order order);

}  // namespace redux::core
