// Long rows and columns are cut into parts, a block each, and more blocks join the parts. They
// collect them as `mailbox` does where the call has a workspace, and are otherwise a second pass.
// Both give the same bits.
#pragma once

#include "templates/finish/mailbox.cuh"
#include "templates/shapes/tiles.cuh"

namespace redux::kernel {

// Every first pass that may have a second starts with this.
inline void expect_second_pass(const TiledArguments& arguments) {
  if (arguments.tiling.second_blocks > 0 && !arguments.is_collected) let_second_pass_start();
}

// Every thread of a second pass ends with this.
inline void end_second_pass(const TiledArguments& arguments) {
  if (!arguments.receipt.to) return;
  sync_block();
  if (thread_index() == 0 && arrives_last(arguments, arguments.tiling.second_blocks)) {
    leave_receipt(arguments);
  }
}

// Where the parts of one output lie among the partials.
struct PartRange {
  u32 first;
  u32 count;
};

struct EqualParts {
  static PartRange parts_of(const Tiling& tiling, u32 output) {
    return {output * tiling.parts, tiling.parts};
  }
};

template <class Op, class Tuning, class Sharing = EqualParts>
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
    put_in_slot(arguments, output, u32(output) * arguments.tiling.parts + part, total);
  }

  static void put_in_slot(const auto& arguments, u64 output, u32 slot, Accumulator total) {
    if (arguments.tiling.parts == 1) return store(arguments, output, total);
    if (can_collect && arguments.is_collected) return slots_of(arguments).put(slot, total);
    PlainPartials<Accumulator>(arguments).put(slot, total);
  }

  // Every first pass starts with this, and ends there if this block was one that collects.
  static bool has_collected(const auto& arguments) {
    expect_second_pass(arguments);
    if constexpr (can_collect) {
      if (block_index() >= arguments.blocks) {
        join(arguments, block_index() - arguments.blocks, slots_of(arguments));
        return true;
      }
    }
    return false;
  }

  static void second_pass(const auto& arguments) {
    join(arguments, block_index(), PlainPartials<Accumulator>(arguments));
  }

 private:
  static constexpr bool can_collect = sizeof(Accumulator) <= max_partial_bytes;

  static Slots<Accumulator> slots_of(const Arguments& arguments) {
    return {arguments.state->slots};
  }

  static void join(const auto& arguments, u32 block, auto source) {
    // Any deeper, and this would need more registers than the loads, and cost the kernel threads.
    constexpr u32 depth = sizeof(Accumulator) <= 12 ? 4 : sizeof(Accumulator) <= 16 ? 2 : 1;
    const Tiling& tiling = arguments.tiling;
    const Group group{tiling.second_lane_bits};
    const u32 output = block * (Tuning::block_size >> group.bits) + group.index();
    const bool is_there = output < tiling.outputs;
    touch_outputs(arguments);
    await_previous_kernel();

    const auto [first, count] = Sharing::parts_of(tiling, output);
    Chain<Op> chain;
#pragma unroll 1
    for (u32 part = 0; part < count; part += depth * group.lanes()) {
      u32 slots[depth];
      Accumulator fetched[depth];
#pragma unroll
      for (u32 i = 0; i < depth; ++i) {
        slots[i] = first + part + i * group.lanes() + group.lane();
        fetched[i] = Op::identity();
      }
      source.take(slots, is_there ? first + count : 0, fetched);
      chain.add(combine_pairwise<Op, depth>(fetched));
    }
    const auto total = reduce_groups<Op, Tuning::block_size>(chain.total(), group.bits);
    if (is_there && group.lane() == 0) store(arguments, output, total);
    end_second_pass(arguments);
  }
};

}  // namespace redux::kernel
