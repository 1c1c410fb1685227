// Strategy `tree`, for runs of one length. A team takes each run, or each part of a long one, and
// each of its warps takes a stretch of that.
//
// More blocks join the parts. They collect them as `mailbox` does where the call has a workspace,
// and are otherwise a second pass.
#pragma once

#include "templates/shapes/parts.cuh"
#include "templates/tree/span.cuh"

namespace redux::kernel {

template <class Op, class Tuning, class Runs>
class Trees {
 public:
  static void run(const auto& arguments) {
    if constexpr (can_collect) {
      if (block_index() >= arguments.blocks) {
        return join_parts(arguments, block_index() - arguments.blocks, slots_of(arguments));
      }
    }
    const Tiling& tiling = tiling_of(arguments);
    if (tiling.second_blocks > 0 && !arguments.is_collected) let_second_pass_start();
    if (is_flat) touch_outputs(arguments);
    u64 tile = block_index();
#pragma unroll 1
    do {
      reduce_tile(arguments, tiling, tile);
    } while (!is_flat && (tile += arguments.blocks) < tiling.tiles);
  }

  static void second_pass(const auto& arguments) {
    join_parts(arguments, block_index(), PlainPartials<Accumulator>(arguments));
  }

 private:
  using Accumulator = typename Op::Accumulator;

  static constexpr u32 block_size = Tuning::block_size;
  static constexpr bool is_flat = is_same<Runs, FlatRuns<typename Op::Element>>;
  static constexpr bool can_collect = sizeof(Accumulator) <= max_partial_bytes;

  static Slots<Accumulator> slots_of(const Arguments& arguments) {
    return {arguments.state->slots};
  }

  static const Tiling& tiling_of(const TiledArguments& arguments) { return arguments.tiling; }

  // Most of a flat input's is known to the compiler.
  static Tiling tiling_of(const Arguments& arguments) {
    return {.outputs = 1,
            .length = arguments.sweep.vectors,
            .part_length = u32(arguments.sweep.step),
            .parts = arguments.blocks,
            .lane_bits = exponent_of(block_size),
            .second_lane_bits = exponent_of(block_size),
            .prefetch_tiles = arguments.sweep.prefetch_tiles,
            .second_blocks = arguments.blocks > 1,
            .group_bits = exponent_of(warp_size)};
  }

  // Tiles that run at the same time lie side by side.
  static typename Parts<Op, Tuning>::Which which_is(const Tiling& tiling, u64 tile) {
    if (is_flat) return {0, u32(tile)};
    if (!Runs::is_across || tiling.parts == 1) return Parts<Op, Tuning>::of_tile(tiling, tile);
    const u32 across = u32(tiling.tiles) / tiling.parts;
    return {u32(tile) % across, u32(tile) / across};
  }

  static void reduce_tile(const auto& arguments, const Tiling& tiling, u64 tile) {
    const Team team{tiling.group_bits, u32(tiling.lane_bits - tiling.group_bits)};
    const auto [whole, part] = which_is(tiling, tile);
    const u64 output = is_flat ? 0 : whole * (block_size >> team.bits()) + team.index();
    const bool is_there = output < tiling.outputs;
    const u64 stretch = tiling.part_length >> team.warp_bits;
    const u64 first = part * tiling.part_length + team.warp() * stretch;
    const u64 end = is_there ? lesser(first + stretch, tiling.length) : 0;

    auto run = Runs::at(arguments, is_there ? output : 0);
    if (tiling.prefetch_tiles > 0 && team.lane() == 0) {
      const u32 count =
          lesser(left_of(end, first),
                 tiling.prefetch_tiles * Tuning::unroll * Runs::chunk << team.lane_bits);
      run.for_each_stream(
          first, [&](int, const void* at, u32 width) { prefetch_within(at, count * width); });
    }
    const Accumulator subtree = join_warps<Op, block_size, Runs::is_across>(
        subtree_of<Op, Tuning, Runs::chunk, tree_depth>(run, team.lane_bits, first, end), team,
        /*is_again=*/tile != block_index());

    if (!is_there || !team.leads()) return;
    const u32 slot = u32(output) * tiling.parts + part;
    if (tiling.second_blocks == 0) {
      store_tree<Op>({arguments, Runs::place(arguments, output)}, tiling.length, subtree);
    } else if (can_collect && arguments.is_collected) {
      slots_of(arguments).put(slot, subtree);
    } else {
      PlainPartials<Accumulator>(arguments).put(slot, subtree);
    }
  }

  static void join_parts(const auto& arguments, u32 block, auto source) {
    constexpr u32 each = sizeof(Accumulator) <= 8 ? 4 : sizeof(Accumulator) <= 24 ? 2 : 1;
    const Tiling& tiling = tiling_of(arguments);
    const Group group{tiling.second_lane_bits};
    const Team team{lesser(group.bits, 5U), greater(group.bits, 5U) - 5};
    const u32 output = is_flat ? 0 : block * (block_size >> group.bits) + group.index();
    const u32 parts = output < tiling.outputs ? tiling.parts : 0;
    touch_outputs(arguments);
    await_previous_kernel();

    const auto of_round = [&](u32 round) {
      u32 slots[each];
      Accumulator subtrees[each];
#pragma unroll
      for (u32 i = 0; i < each; ++i) {
        slots[i] = output * parts + (round << group.bits | group.lane()) * each + i;
        subtrees[i] = neutral_of<Op>();
      }
      source.take(slots, (output + 1) * parts, subtrees);
      Accumulator own[] = {combine_pairwise<Op, each>(subtrees)};
      return join_warps<Op, block_size>(join_lanes<Op>(own, team.lane_bits), team, round > 0);
    };
    const Accumulator tree = join_in_turn<Op, tree_depth>(
        of_round, [&](u32 round) { return round * each << group.bits < tiling.parts; });
    if (parts > 0 && team.leads())
      store_tree<Op>({arguments, Runs::place(arguments, output)}, tiling.length, tree);
    if constexpr (!is_flat) {
      end_second_pass(arguments);
    } else if (team.leads()) {
      leave_receipt(arguments);
    }
  }
};

}  // namespace redux::kernel
