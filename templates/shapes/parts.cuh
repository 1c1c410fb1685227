// Long rows and columns are cut into parts, a block each, and a second pass combines the parts.
// Like `multipass`, this keeps no state between calls.
#pragma once

#include "templates/finish/result.cuh"
#include "templates/shapes/tiles.cuh"

namespace redux::kernel {

// Every first pass that may have a second starts with this.
inline void expect_second_pass(const TiledArguments& arguments) {
  if (arguments.tiling.second_blocks > 0) let_second_pass_start();
}

// Every thread of a second pass ends with this.
inline void end_second_pass(const TiledArguments& arguments) {
  if (!arguments.receipt.to) return;
  sync_block();
  if (thread_index() == 0 && arrives_last(arguments, arguments.tiling.second_blocks)) {
    leave_receipt(arguments);
  }
}

template <class Op, class Tuning>
struct Parts {
  using Accumulator = typename Op::Accumulator;

  // A tile's place among the tiles of whole runs, and which part it is. Where there are several
  // parts, the partials' memory bounds the tiles.
  struct Which {
    u64 whole;
    u32 part;
  };

  static Which of_tile(const Tiling& tiling, u64 tile) {
    if (tiling.parts == 1) return {tile, 0};
    return {u32(tile) / tiling.parts, u32(tile) % tiling.parts};
  }

  // Within its run.
  static Span span_of(const Tiling& tiling, u32 part) {
    const u64 start = part * tiling.part_length;
    return {start, lesser(tiling.length - start, tiling.part_length)};
  }

  static void store(const auto& arguments, u64 output, Accumulator total) {
    store_total<Op>({arguments, place_of<typename Op::Element>(arguments, output)}, total);
  }

  static void put(const auto& arguments, u64 output, u32 part, Accumulator total) {
    const u32 parts = arguments.tiling.parts;
    if (parts == 1) return store(arguments, output, total);
    static_cast<Accumulator*>(arguments.partials)[u32(output) * parts + part] = total;
  }

  static void second_pass(const auto& arguments) {
    constexpr u32 depth = sizeof(Accumulator) <= 16 ? 8 : 2;
    const Tiling& tiling = arguments.tiling;
    const Group group{tiling.second_lane_bits};
    const u32 output = block_index() * (Tuning::block_size >> group.bits) + group.index();
    const u32 parts = output < tiling.outputs ? tiling.parts : 0;
    await_previous_kernel();

    const auto* partials = static_cast<const Accumulator*>(arguments.partials) + output * parts;
    Chain<Op> chain;
#pragma unroll 1
    for (u32 part = group.lane(); part < parts; part += depth * group.lanes()) {
      Accumulator fetched[depth];
#pragma unroll
      for (u32 i = 0; i < depth; ++i) {
        const u32 at = part + i * group.lanes();
        fetched[i] = at < parts ? partials[at] : Op::identity();
      }
      chain.add(combine_pairwise<Op, depth>(fetched));
    }
    const auto total = reduce_groups<Op, Tuning::block_size>(chain.total(), group.bits);
    if (parts > 0 && group.lane() == 0) store(arguments, output, total);
    end_second_pass(arguments);
  }
};

}  // namespace redux::kernel
