// Strategy `short_rows`: several whole rows a thread. Simple rows are made of aligned vectors.
#pragma once

#include "templates/shapes/short_runs.cuh"

namespace redux::kernel {

template <class Tuning>
struct AlongRows {
  static Span span_of(const Tiling& tiling, u64 first, u64 count) {
    return {first * tiling.length, count * tiling.length};
  }

  template <bool>
  static u64 start(const TiledArguments& arguments, u64 output, int ahead) {
    const u64 stride = arguments.tiling.outer_stride;
    return output * stride + ahead * stride;
  }

  template <bool is_simple, int count, class T>
  static ScalarBatch<T, count> load(const Tiling&, Cursor<T> from, i32 left, u64 at) {
    if constexpr (is_simple) {
      using Loaded = Vector<T, Tuning::vector_bytes>;
      ScalarBatch<T, count> scalars{{}, left, at, 1};
#pragma unroll
      for (int i = 0; i < count; i += Loaded::lanes) {
        const Loaded vector =
            (from + at + i).template as<Loaded>().template load_if<Tuning::load_hint>(i < left);
#pragma unroll
        for (int lane = 0; lane < Loaded::lanes; ++lane) scalars.elements[i + lane] = vector[lane];
      }
      return scalars;
    } else {
      return load_scalars<count>(from + at, left, at, 1);
    }
  }
};

template <class Op, class Tuning>
using ShortRows = ShortRuns<Op, Tuning, AlongRows<Tuning>>;

}  // namespace redux::kernel
