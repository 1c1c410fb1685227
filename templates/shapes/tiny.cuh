// A thread folds several tiny segments at once, element by element.
#pragma once

#include "templates/shapes/tiles.cuh"

namespace redux::kernel {

inline constexpr i32 longest_tiny = 8;

// Their outputs lie `stride` apart. A length of -1 stands for one that is to be left alone.
template <class Op, int stride, int count, int longest>
inline void reduce_at_once(const TiledArguments& arguments, u64 output, const Span* spans,
                           const i32* lengths) {
  const auto input = input_of<Op>(arguments);
  ScalarBatch<typename Op::Element, longest> runs[count];
#pragma unroll
  for (int s = 0; s < count; ++s)
    runs[s] = load_scalars<longest>(input + spans[s].start, lengths[s], 0, 1);
  if (!all_loads_are_issued(arguments)) return;
  typename Op::Accumulator totals[count];
#pragma unroll
  for (int s = 0; s < count; ++s) {
    const auto total = fold_scalars<Op>(runs[s]);
    totals[s] = lengths[s] > 0 ? total : Op::identity();
  }
  store_totals<Op>({arguments, output}, stride, totals, [&](int s) { return lengths[s] >= 0; });
}

// Reduces those that are tiny, and lie within `left` of the first. A whole warp must call it.
template <class Op, int stride, int count>
inline void reduce_tiny(const TiledArguments& arguments, u64 output, i32 left,
                        const Span (&spans)[count], const i32* all_lengths) {
  i32 lengths[count];
  i32 most = -1;
#pragma unroll
  for (int s = 0; s < count; ++s) {
    lengths[s] = both(s * stride < left, all_lengths[s] <= longest_tiny) ? all_lengths[s] : -1;
    most = greater(most, lengths[s]);
  }
  most = i32(warp_max(u32(most + 1))) - 1;
  if (most > longest_tiny / 2) {
    constexpr int half = (count + 1) / 2;  // for the registers' sake
#pragma unroll
    for (int s = 0; s < count; s += half) {
      reduce_at_once<Op, stride, half, longest_tiny>(arguments, output + u32(s * stride), spans + s,
                                                     lengths + s);
    }
  } else if (most >= 0) {
    reduce_at_once<Op, stride, count, longest_tiny / 2>(arguments, output, spans, lengths);
  }
}

}  // namespace redux::kernel
