// Strategy `rows`: a group of threads takes each row. The group is anything from one thread to the
// whole block, and a row that is longer still is cut into parts.
#pragma once

#include "templates/shapes/parts.cuh"
#include "templates/shapes/run.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
struct Rows : Parts<Op, Tuning> {
  static void run(const TiledArguments& arguments) {
    if (Rows::has_collected(arguments)) return;
    const Tiling& tiling = arguments.tiling;
    const Group group{tiling.lane_bits};
    const u32 tile_rows = Tuning::block_size >> group.bits;

    const auto span_of_tile = [&](u64 tile) -> Span {
      const auto [whole, part] = Rows::of_tile(tiling, tile);
      const auto [start, length] = Rows::span_of(tiling, part);
      const u64 row = whole * tile_rows;
      return {row * tiling.length + start, lesser<u64>(tiling.outputs - row, tile_rows) * length};
    };
    for_each_tile<Op>(arguments, span_of_tile, [&](u64 tile) {
      const auto [whole, part] = Rows::of_tile(tiling, tile);
      const auto [start, length] = Rows::span_of(tiling, part);
      const u64 row = whole * tile_rows + group.index();
      const bool is_there = row < tiling.outputs;
      const Span run = is_there ? Span{row * tiling.outer_stride + start, length} : Span{};
      const auto total = reduce_run<Op, Tuning>(arguments, group, run, start);
      if (is_there && group.lane() == 0) Rows::put(arguments, row, part, total);
    });
  }
};

}  // namespace redux::kernel
