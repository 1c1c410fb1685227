// Where a shape's elements and results lie. No config depends on it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/src/problem/dtype.hpp"
#include "runtime/src/problem/shape.hpp"
#include "templates/core/arguments.cuh"

namespace redux::core {

// How much of a run's order its canonical form must keep.
enum class Order {
  any,
  indexed,  // each element knows its row-major index among the reduced axes
  fixed,    // and they come in that order
};

// The elements that an array spans, with any gaps between them, counted from the caller's pointer.
struct Extent {
  std::int64_t first = 0;
  std::uint64_t count = 0;

  // Widens it by a dimension.
  void add(std::uint64_t size, std::int64_t stride);
};

using Loop = kernel::Loop<kernel::max_operands>;

// The dimensions of a view in its canonical form.
struct Loops {
  int operands;  // that have strides
  std::size_t reduced_count;
  std::int64_t first_index;
  std::vector<Loop> all;  // the reduced ones and then the kept ones, each from the innermost

  std::span<const Loop> reduced() const { return std::span(all).first(reduced_count); }
  std::span<const Loop> kept() const { return std::span(all).subspan(reduced_count); }

  const Loop& innermost(const Shape& shape) const {
    return all[shape.is_across() ? reduced_count : 0];
  }

  // Of one, as a kernel takes it.
  std::size_t loop_bytes() const {
    return offsetof(Loop, strides) + sizeof(std::int64_t) * operands;
  }
};

class List;

// What a reduction by key writes besides its results.
struct KeyOutputs {
  void* unique = nullptr;
  void* count = nullptr;
  Dtype count_dtype = REDUX_DTYPE_I64;
};

// All counts are of elements.
struct Placement {
  // Of a plain layout, and the second also of view_segments. Empty means contiguous.
  std::optional<std::int64_t> outer_stride;
  std::optional<std::int64_t> length_stride;
  kernel::Offsets offsets{};          // or the keys, or the index
  std::shared_ptr<const Loops> view;  // of the layouts that have loops
  // From the caller's pointers to where the kernel starts, which may walk a dimension backward.
  std::array<std::int64_t, kernel::max_operands> operand_shifts{};
  std::int64_t output_shift = 0;

  // The offsets are a sorted segment number for each row. Unless a flag is to say whether those are
  // good, the call waits to learn it.
  bool is_indexed = false;
  int* index_fault = nullptr;
  KeyOutputs keys;
  std::shared_ptr<const List> list;
  const redux_array* arrays = nullptr;  // of a list that has no map

  std::int64_t length_stride_in(const Shape& shape) const {
    return length_stride.value_or(shape.inner);
  }
  std::int64_t outer_stride_in(const Shape& shape) const {
    return outer_stride.value_or(shape.length * length_stride_in(shape));
  }

  Extent operand_extent(const Shape& shape, int operand) const;
  Extent output_extent(const Shape& shape) const;

  // Whether an operand may have an element from `first` up to `end`, within its extent. It is false
  // only in the padding of a pitch.
  bool may_have_element_in(const Shape& shape, std::uint64_t first, std::uint64_t end) const;

  // A number that divides the distance between any two results.
  std::uint64_t output_spacing() const;
};

struct PlacedShape {
  Shape shape;
  Placement placement;
};

}  // namespace redux::core
