// Each thread takes `unroll` whole runs at once. Neighbouring threads take neighbouring runs, so
// their loads share cache lines, and their stores fill them.
//
// `Runs` tells how the runs lie in memory:
//   span_of(tiling, first, count)                    what to prefetch for so many outputs
//   start<is_simple>(arguments, output, ahead)       of the run of output + ahead
//   load<is_simple, count>(tiling, from, left, at)   -> a ScalarBatch, from index `at` of a run
// A call that the host finds simple takes quicker versions of the last two.
#pragma once

#include "templates/shapes/tiles.cuh"

namespace redux::kernel {

template <class Op, class Tuning, class Runs>
class ShortRuns {
 public:
  static void run(const TiledArguments& arguments) {
    const Tiling& tiling = arguments.tiling;
    const auto span_of_tile = [&](u64 tile) {
      const u64 first = tile * tile_runs;
      return Runs::span_of(tiling, first, lesser<u64>(tiling.outputs - first, tile_runs));
    };
    if constexpr (!wants_short_code<Element>) prefetch_opening<Op>(arguments);
    for_each_tile<Op>(arguments, span_of_tile, [&](u64 tile) {
      const u64 output = tile * tile_runs + thread_index();
      if (tiling.length - 1 >= longest) {
        reduce_in_turn(arguments, output);
      } else if (tiling.is_simple) {
        reduce_at_once<true>(arguments, output);
      } else {
        reduce_at_once<false>(arguments, output);
      }
    });
  }

 private:
  using Element = typename Op::Element;

  static constexpr u32 tile_runs = Tuning::block_size * Tuning::unroll;
  static constexpr int longest = Tuning::elements_per_thread / Tuning::unroll;

  template <bool is_simple>
  static void reduce_at_once(const TiledArguments& arguments, u64 first) {
    const Tiling& tiling = arguments.tiling;
    const auto input = input_of<Op>(arguments);
    const i32 outputs_left = left_of(tiling.outputs, first);
    ScalarBatch<Element, longest> runs[Tuning::unroll];
#pragma unroll
    for (int i = 0; i < Tuning::unroll; ++i) {
      const int ahead = i * Tuning::block_size;
      const u64 start = Runs::template start<is_simple>(arguments, first, ahead);
      const i32 length = ahead < outputs_left ? i32(tiling.length) : 0;
      runs[i] = Runs::template load<is_simple, longest>(tiling, input + start, length, 0);
      runs[i].left = i32(tiling.length);  // so that the runs share their tests
    }
    if (!all_loads_are_issued(arguments)) return;
    typename Op::Accumulator totals[Tuning::unroll];
#pragma unroll
    for (int i = 0; i < Tuning::unroll; ++i) totals[i] = fold_scalars<Op>(runs[i]);
    store_totals<Op>({arguments, first}, Tuning::block_size, totals,
                     [&](int i) { return i * Tuning::block_size < outputs_left; });
  }

  // For runs that are empty, or longer than the config was made for.
  static void reduce_in_turn(const TiledArguments& arguments, u64 first) {
    const Tiling& tiling = arguments.tiling;
    const u64 end = lesser(first + tile_runs, tiling.outputs);
#pragma unroll 1
    for (u64 output = first; output < end; output += Tuning::block_size) {
      const u64 start = Runs::template start<false>(arguments, output, 0);
      ScalarFolderOf<Op> folder;
#pragma unroll 1
      for (u64 at = 0; at < tiling.length; at += longest) {
        const auto from = input_of<Op>(arguments) + start;
        folder.add(
            Runs::template load<false, longest>(tiling, from, left_of(tiling.length, at), at));
      }
      store_total<Op>({arguments, output}, folder.total());
    }
  }
};

}  // namespace redux::kernel
