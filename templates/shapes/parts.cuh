// Long rows and columns are cut into parts, a block each, and a second pass combines the parts.
// Like `multipass`, this keeps no state between calls.
#pragma once

#include "templates/shapes/run.cuh"

namespace redux::kernel {

// A second pass has many blocks, so no one of them can tell that the call has ended. They count
// down the arrivals instead, which the host requires to be zero when it sees the receipt.
struct Receipt {
  const TiledArguments& arguments;

  // In the first pass, after its wait.
  void expect_second_pass() const {
    if (arguments.receipt && block_index() == 0 && thread_index() == 0) {
      arguments.workspace->state.arrivals = arguments.tiling.second_blocks;
    }
  }

  // The barrier comes after each thread has used what it read, so the count needs no ordering.
  void end_second_pass() const {
    if (!arguments.receipt) return;
    sync_block();
    if (thread_index() != 0) return;
    if (block_index() == 0) arguments.workspace->receipt = arguments.receipt;
    add_relaxed(&arguments.workspace->state.arrivals, ~0U);
  }
};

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

  static void put(const TiledArguments& arguments, u64 output, u32 part, Accumulator total) {
    const u32 parts = arguments.tiling.parts;
    if (parts == 1) return store_total<Op>({arguments, output}, total);
    static_cast<Accumulator*>(arguments.partials)[u32(output) * parts + part] = total;
  }

  static void second_pass(const TiledArguments& arguments) {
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
    if (parts > 0 && group.lane() == 0) store_total<Op>({arguments, output}, total);
    Receipt{arguments}.end_second_pass();
  }
};

}  // namespace redux::kernel
