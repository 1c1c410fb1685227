// Brings any axes of any strided view to their canonical form, which a kernel reads in place.
//
// It drops the dimensions of size 1, sorts the rest by stride, turns those that run backward, and
// merges what lies together. What is left is often flat, rows or columns. Otherwise it is view_rows
// if the innermost dimension is reduced, and view_columns if that is kept.
#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "runtime/src/problem/placement.hpp"

namespace redux::core {

// Strides count elements, and null stands for row-major ones.
struct View {
  std::span<const std::uint64_t> sizes;
  std::span<const int> axes;  // to reduce; -1 is the last
  std::array<const std::int64_t*, kernel::max_operands> strides{};
  const std::int64_t* output_strides = nullptr;  // one for each axis that is kept
  int operands = 1;
};

// Refuses a bad axis, a view that no GPU could hold, and results that would share memory.
PlacedShape canonical_form(const View& view, Order order);

// For segments along the view's first axis, which it names as the one to reduce. Those of single
// elements have only a length_stride.
PlacedShape form_of_segments(const View& view, std::uint64_t segments);

// Of a view that is reduced whole: its loops, along which its indices rise if they are seen.
Placement form_of_whole(const View& view, Order order);

// Of the dense array that the shape's label describes. The tuner times that.
Placement dense_placement(const Shape& shape, int operands);

kernel::Divisor divisor_of(std::uint64_t value);

}  // namespace redux::core
