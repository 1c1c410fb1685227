// The shapes of the C++ interface. Include redux.hpp, which has the calls.
//
//   redux::sum(in, redux::rows(4096, 1024), out, stream);   // 4096 results
#pragma once

#include <redux/redux.h>

#include <cstdint>
#include <redux/error.hpp>
#include <type_traits>

namespace redux {

// What a call reduces. Made from a count of elements, or by one of the functions below.
class Shape {
 public:
  Shape(std::uint64_t size = 0) { c_.length = size; }
  explicit Shape(const redux_shape& shape) : c_(shape) {}

  // How many results it gives.
  std::uint64_t results() const {
    const bool has_outer = c_.layout != REDUX_FLAT && c_.layout != REDUX_COLUMNS;
    const bool has_inner = c_.layout == REDUX_COLUMNS || c_.layout == REDUX_AXIS;
    return (has_outer ? c_.outer : 1) * (has_inner ? c_.inner : 1);
  }

  const redux_shape* handle() const { return &c_; }

 private:
  redux_shape c_ = REDUX_SHAPE_INIT;
};

// Along the middle axis of an array of (outer, length, inner), giving (outer, inner) results. The
// strides are in elements, and 0 means contiguous.
inline Shape axis(std::uint64_t outer, std::uint64_t length, std::uint64_t inner,
                  std::uint64_t outer_stride = 0, std::uint64_t length_stride = 0) {
  redux_shape c = REDUX_SHAPE_INIT;
  c.layout = REDUX_AXIS;
  c.outer = outer;
  c.length = length;
  c.inner = inner;
  c.outer_stride = outer_stride;
  c.length_stride = length_stride;
  return Shape(c);
}

// A result for each row of a row-major matrix. `pitch` is the elements from one row to the next.
inline Shape rows(std::uint64_t height, std::uint64_t width, std::uint64_t pitch = 0) {
  redux_shape c = *axis(height, width, 0, pitch).handle();
  c.layout = REDUX_ROWS;
  return Shape(c);
}

// A result for each column of such a matrix.
inline Shape columns(std::uint64_t height, std::uint64_t width, std::uint64_t pitch = 0) {
  redux_shape c = *axis(0, height, width, 0, pitch).handle();
  c.layout = REDUX_COLUMNS;
  return Shape(c);
}

// Without offsets, for making a plan. The input has `total` elements.
inline Shape segments(std::uint64_t count, std::uint64_t total) {
  redux_shape c = REDUX_SHAPE_INIT;
  c.layout = REDUX_SEGMENTS;
  c.outer = count;
  c.length = total;
  return Shape(c);
}

// Segment i is from offsets[i] up to offsets[i + 1]. They are in memory that the GPU can reach.
template <class Offset>
Shape segments(const Offset* offsets, std::uint64_t count, std::uint64_t total) {
  static_assert(std::is_integral_v<Offset> && (sizeof(Offset) == 4 || sizeof(Offset) == 8),
                "offsets are integers of 32 or 64 bits");
  constexpr bool is_signed = std::is_signed_v<Offset>;
  redux_shape c = *segments(count, total).handle();
  c.offset_dtype = sizeof(Offset) == 4 ? (is_signed ? REDUX_I32 : REDUX_U32)
                                       : (is_signed ? REDUX_I64 : REDUX_U64);
  c.begins = offsets;
  return Shape(c);
}

// Segment i is from begins[i] up to ends[i].
template <class Offset>
Shape segments(const Offset* begins, const Offset* ends, std::uint64_t count, std::uint64_t total) {
  if (!ends && count > 0) throw Error(REDUX_INVALID_ARGUMENT, "the segments' ends are null");
  redux_shape c = *segments(begins, count, total).handle();
  c.ends = ends;
  return Shape(c);
}

}  // namespace redux
