// Strategy `view_segments`: `segments`, where the elements or the offsets are not neighbours.
#pragma once

#include "templates/ops/mapped.cuh"
#include "templates/shapes/segments.cuh"

namespace redux::kernel {

// The element that is loaded in place of an operator's own, and the map back to that.
template <class Element>
struct Spacing {
  template <class T>
  static Spaced<T> spaced(T);
  template <class T, int count>
  static Zip<Spaced<T>, count> spaced(Zip<T, count>);

  using Loaded = decltype(spaced(Element{}));

  template <int bytes>
  static auto apply(const Vector<Loaded, bytes>& vector) {
    return bit_cast<Vector<Element, bytes>>(vector);
  }
};

template <class Tuning>
struct Sorting : Tuning {
  static constexpr auto load_hint = LoadHint::plain;
  static constexpr auto segment_stage = SegmentStage::sort;
};

// A user's map comes with its own spacing.
template <class Op, class Tuning, class Map = Spacing<typename Op::Element>>
using ViewSegments =
    Segments<If<is_spaced<typename Op::Element>, Op, Mapped<typename Map::Loaded, Map, Op>>,
             Sorting<Tuning>>;

}  // namespace redux::kernel
