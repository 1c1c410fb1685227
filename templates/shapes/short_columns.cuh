// Strategy `short_columns`: several whole columns a thread. Simple columns are those of one matrix,
// which take no division to find.
#pragma once

#include "templates/shapes/short_runs.cuh"

namespace redux::kernel {

struct DownColumns {
  static Span span_of(const Tiling&, u64, u64) { return {}; }

  template <bool is_simple>
  static u64 start(const TiledArguments& arguments, u64 output, int ahead) {
    return is_simple ? output + ahead : start_of<u8>(arguments, output + ahead);
  }

  template <bool, int count, class T>
  static ScalarBatch<T, count> load(const Tiling& tiling, Cursor<T> from, i32 left, u64 at) {
    ScalarBatch<T, count> scalars{{}, left, at, 1};
#pragma unroll
    for (int i = 0; i < count; ++i) {
      scalars.elements[i] = (from + (at + i) * tiling.length_stride).load_if(i < left);
    }
    return scalars;
  }
};

template <class Op, class Tuning>
using ShortColumns = ShortRuns<Op, Tuning, DownColumns>;

}  // namespace redux::kernel
