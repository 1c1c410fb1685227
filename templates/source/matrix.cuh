// Where the runs of a plain matrix lie, or of a stack of them. view.cuh tells the same of any view.
#pragma once

#include "templates/source/operands.cuh"

namespace redux::kernel {

// Where an output's run starts.
template <class Element>
inline u64 start_of(const TiledArguments& arguments, u64 output) {
  const Tiling& tiling = arguments.tiling;
  if (tiling.outputs == tiling.inner) return output;
  return output / tiling.inner * tiling.outer_stride + output % tiling.inner;
}

// Where its result goes.
template <class Element>
inline u64 place_of(const TiledArguments&, u64 output) {
  return output;
}

// From the start of a run to its elements at `first`, `first + apart`, and so on.
template <class Element, int count>
inline void go_down(const TiledArguments& arguments, Cursor<Element> start, u64 first, i32 apart,
                    Cursor<Element> (&to)[count]) {
  const u64 stride = arguments.tiling.length_stride;
  to[0] = start + first * stride;
#pragma unroll
  for (int i = 1; i < count; ++i) to[i] = to[i - 1] + stride * apart;
}

}  // namespace redux::kernel
