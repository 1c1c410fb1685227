// Strategy `view_segments`: `segments`, where the elements or the offsets are not neighbours.
#pragma once

#include "templates/ops/mapped.cuh"
#include "templates/shapes/segments.cuh"

namespace redux::kernel {

struct Unspace {
  template <class T, int bytes>
  static auto apply(const Vector<Spaced<T>, bytes>& vector) {
    return bit_cast<Vector<T, bytes>>(vector);
  }
};

template <class Tuning>
struct Sorting : Tuning {
  static constexpr auto load_hint = LoadHint::plain;
  static constexpr auto segment_stage = SegmentStage::sort;
};

template <class Op, class Tuning>
using ViewSegments = Segments<Mapped<Spaced<typename Op::Element>, Unspace, Op>, Sorting<Tuning>>;

}  // namespace redux::kernel
