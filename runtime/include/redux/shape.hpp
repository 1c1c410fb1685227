// The shapes of the C++ interface. Include redux.hpp, which has the calls.
//
//   redux::sum(in, redux::rows(4096, 1024), out, stream);   // 4096 results
#pragma once

#include <redux/redux.h>

#include <cstdint>
#include <redux/error.hpp>
#include <string>
#include <type_traits>

namespace redux {
inline namespace v1 {

// A count or a stride. Made from a whole number of any type, such as 1e6; any other throws.
class Count {
 public:
  Count(std::uint64_t number) : value_(number) {}
  template <class Number, std::enable_if_t<std::is_signed_v<Number>, int> = 0>
  Count(Number number) : value_(checked(number)) {}

  std::uint64_t value() const { return value_; }

 private:
  template <class Number>
  static std::uint64_t checked(Number number) {
    bool is_count = number >= 0;
    if constexpr (std::is_floating_point_v<Number>) {
      is_count = is_count && number < Number(0x1p64) && number <= Number(std::uint64_t(number));
    }
    if (is_count) return std::uint64_t(number);
    throw Error(REDUX_ERROR_INVALID_ARGUMENT,
                "a size must be a whole number and not negative, but is " + std::to_string(number));
  }

  std::uint64_t value_;
};

// What a call reduces. Made from a count of elements, or by one of the functions below.
class Shape {
 public:
  Shape(std::uint64_t size = 0) { c_.length = size; }
  template <class Number, std::enable_if_t<std::is_signed_v<Number>, int> = 0>
  Shape(Number size) : Shape(Count(size).value()) {}
  explicit Shape(const redux_shape& shape) : c_(shape) {}

  // How many results it gives.
  std::uint64_t results() const {
    const bool has_outer = c_.layout != REDUX_LAYOUT_FLAT && c_.layout != REDUX_LAYOUT_COLUMNS;
    const bool has_inner = c_.layout == REDUX_LAYOUT_COLUMNS || c_.layout == REDUX_LAYOUT_AXIS;
    return (has_outer ? c_.outer : 1) * (has_inner ? c_.inner : 1);
  }

  const redux_shape* handle() const { return &c_; }

 private:
  redux_shape c_ = REDUX_SHAPE_INIT;
};

// Along the middle axis of an array of (outer, length, inner), giving (outer, inner) results. The
// strides are in elements, and 0 means contiguous.
inline Shape axis(Count outer, Count length, Count inner, Count outer_stride = 0,
                  Count length_stride = 0) {
  redux_shape c = REDUX_SHAPE_INIT;
  c.layout = REDUX_LAYOUT_AXIS;
  c.outer = outer.value();
  c.length = length.value();
  c.inner = inner.value();
  c.outer_stride = outer_stride.value();
  c.length_stride = length_stride.value();
  return Shape(c);
}

// A result for each row of a row-major matrix. `pitch` is the elements from one row to the next.
inline Shape rows(Count height, Count width, Count pitch = 0) {
  redux_shape c = *axis(height, width, 0, pitch).handle();
  c.layout = REDUX_LAYOUT_ROWS;
  return Shape(c);
}

// A result for each column of such a matrix.
inline Shape columns(Count height, Count width, Count pitch = 0) {
  redux_shape c = *axis(0, height, width, 0, pitch).handle();
  c.layout = REDUX_LAYOUT_COLUMNS;
  return Shape(c);
}

// Without offsets, for making a plan. The input has `total` elements.
inline Shape segments(Count count, Count total) {
  redux_shape c = REDUX_SHAPE_INIT;
  c.layout = REDUX_LAYOUT_SEGMENTS;
  c.outer = count.value();
  c.length = total.value();
  return Shape(c);
}

// Segment i is from offsets[i] up to offsets[i + 1]. They are in memory that the GPU can reach.
template <class Offset>
Shape segments(const Offset* offsets, Count count, Count total) {
  static_assert(std::is_integral_v<Offset> && (sizeof(Offset) == 4 || sizeof(Offset) == 8),
                "offsets are integers of 32 or 64 bits");
  constexpr bool is_signed = std::is_signed_v<Offset>;
  redux_shape c = *segments(count, total).handle();
  c.offset_dtype = sizeof(Offset) == 4 ? (is_signed ? REDUX_DTYPE_I32 : REDUX_DTYPE_U32)
                                       : (is_signed ? REDUX_DTYPE_I64 : REDUX_DTYPE_U64);
  c.begins = offsets;
  return Shape(c);
}

// Segment i is from begins[i] up to ends[i].
template <class Offset>
Shape segments(const Offset* begins, const Offset* ends, Count count, Count total) {
  if (!ends && count.value() > 0)
    throw Error(REDUX_ERROR_INVALID_ARGUMENT, "the segments' ends are null");
  redux_shape c = *segments(begins, count, total).handle();
  c.ends = ends;
  return Shape(c);
}

}  // namespace v1
}  // namespace redux
