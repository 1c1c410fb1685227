// Strategy `view_rows`, for any view whose innermost dimension is reduced. A group of threads takes
// each run. Where the pieces of neighbouring runs are short and lie side by side, the groups are
// interleaved, so that a warp still loads whole cache lines.
#pragma once

#include "templates/shapes/lanes.cuh"
#include "templates/shapes/parts.cuh"
#include "templates/shapes/pieces.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
struct ViewRows : Parts<Op, Tuning> {
  using Accumulator = typename Op::Accumulator;

  static void run(const ViewArguments& arguments) {
    if (ViewRows::has_collected(arguments)) return;
    const u32 along = arguments.pieces.along_bits;
    const u32 across = arguments.pieces.across_bits;
    const u32 run_mask = ((1 << across) - 1) << along;
    const u32 thread = thread_index();
    const u32 lane = (thread & ((1 << along) - 1)) | thread >> (along + across) << along;
    for_each_tile<Op>(
        arguments, [](u64) { return Span{}; },
        [&](u64 tile) {
          const auto [whole, part] = ViewRows::of_tile(arguments.tiling, tile);
          const u64 output = whole << across | (thread & run_mask) >> along;
          const bool is_there = output < arguments.tiling.outputs;
          Accumulator total = Op::identity();
          if (is_there) {
            total = PieceFolder<Op, Tuning>(arguments, output, lane, Tuning::block_size >> across)
                        .total(part);
          }
          total = reduce_lanes<Op, Tuning::block_size>(total, (Tuning::block_size - 1) & ~run_mask);
          if (is_there && lane == 0) ViewRows::put(arguments, output, part, total);
        });
  }
};

}  // namespace redux::kernel
