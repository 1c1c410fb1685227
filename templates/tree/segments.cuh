// Strategy `tree_segments`, for ragged runs.
//
// A long segment's tree is cut into parts, whose length is a power of two. Each whole part covers
// just one multiple of that length in the input, which gives it a slot. In the first pass, a warp
// for each slot searches for such a part and reduces it.
//
// In the second pass a group takes each segment, and joins its parts to what is left of it. Where
// segments overlap or are out of order, a slot may have gone to another. The group then does it
// all.
#pragma once

#include "templates/shapes/index.cuh"
#include "templates/shapes/offsets.cuh"
#include "templates/shapes/parts.cuh"
#include "templates/tree/keys.cuh"
#include "templates/tree/span.cuh"

namespace redux::kernel {

template <class Op, class Tuning, class Runs>
class SegmentTrees {
 public:
  static constexpr bool second_pass_reads_input = true;

  static void run(const auto& arguments) {
    let_second_pass_start();
    await_previous_kernel();
    const Tiling& tiling = arguments.tiling;
    const Tiling& cuts = Runs::cuts(arguments);
    const SegmentList list(cuts, cuts.offsets.step);
    const Group group{tiling.lane_bits};
    const u64 across = Runs::is_across ? tiling.tiles / tiling.parts : 1;
#pragma unroll 1
    for (u64 tile = warp_in_grid(); tile < tiling.tiles; tile += u64{arguments.blocks} * warps) {
      const u64 slot = tile / across;
      const u64 column = (tile % across * warp_size + lane()) >> group.bits;
      const u64 position = slot * tiling.part_length;
      const i64 segment = i64(list.count_before(position + 1)) - 1;
      const Span whole = segment < 0 ? Span{} : list[segment];
      const u64 first = (position - whole.start) & -tiling.part_length;
      const bool has_part = whole.start <= position && first + tiling.part_length <= whole.length;
      if (column == 0 && lane() == 0) owners(arguments)[slot] = has_part ? segment : -1;
      if (!has_part) continue;

      const bool is_there = column < width(tiling);
      auto run = Runs::at(arguments, segment, whole.start, is_there ? column : 0);
      const Accumulator part = subtree_of<Op, Tuning, Runs::chunk, depth>(
          run, group.bits, first, is_there ? first + tiling.part_length : 0);
      if (is_there && group.lane() == 0) parts(arguments)[slot * width(tiling) + column] = part;
    }
  }

  static void second_pass(const auto& arguments) {
    await_previous_kernel();
    const Tiling& tiling = arguments.tiling;
    if constexpr (requires { arguments.keys; }) clear_notes<Tuning::block_size>(arguments);
    const Tiling& cuts = Runs::cuts(arguments);
    const Sharing sharing = sharing_of(arguments, cuts);
    const u32 groups = warp_size >> sharing.group_bits;
#pragma unroll 1
    for (u64 first = warp_in_grid() * groups; first < cuts.outputs * width(tiling);
         first += u64{tiling.second_blocks} * warps * groups) {
      reduce_from(arguments, cuts, sharing, first);
    }
    end_second_pass(arguments);
  }

 private:
  using Accumulator = typename Op::Accumulator;

  static constexpr u32 warps = Tuning::block_size / warp_size;
  static constexpr int depth = 32;

  static u32 lane() { return thread_index() % warp_size; }
  static u64 warp_in_grid() { return u64{block_index()} * warps + thread_index() / warp_size; }
  static u64 width(const Tiling& tiling) { return Runs::is_across ? tiling.inner : 1; }

  static i64* owners(const TiledArguments& arguments) {
    return static_cast<i64*>(Runs::scratch(arguments));
  }
  static Accumulator* parts(const TiledArguments& arguments) {
    return reinterpret_cast<Accumulator*>(owners(arguments) +
                                          in_lines(8 * u64{arguments.tiling.parts}) / 8);
  }

  struct Sharing {
    u32 group_bits;
    u64 longest;  // that a group takes
  };

  static Sharing sharing_of(const TiledArguments& arguments, const Tiling&) {
    return {arguments.tiling.group_bits, arguments.tiling.longest_unsorted};
  }

  // The host does not know how many runs there are.
  static Sharing sharing_of(const auto& arguments, const Tiling& cuts) requires requires {
    arguments.keys;
  }
  {
    constexpr u32 batch = Runs::chunk * Tuning::unroll;
    const auto batches = u32(lesser(f32(cuts.length) / f32(cuts.outputs * batch + 1), 31.0F));
    const u32 bits = batches == 0 ? 0 : greater(bit_width(batches), exponent_of(Tuning::unroll));
    return {bits, 4 * batch << bits};
  }

  // First each of the warp's groups takes an output. Then the whole warp takes, in turn, those that
  // were too long for a group.
  static void reduce_from(const auto& arguments, const Tiling& cuts, Sharing sharing, u64 first) {
    const Tiling& tiling = arguments.tiling;
    Group group{sharing.group_bits};
    u32 waiting = 0;
#pragma unroll 1
    for (u32 asker = lane();; group = {exponent_of(warp_size)}) {
      const u64 output = first + (asker >> sharing.group_bits);
      const bool is_there = output < cuts.outputs * width(tiling);
      const u64 segment = is_there ? output / width(tiling) : 0;
      const u64 column = output % width(tiling);
      const Span whole = is_there ? SegmentList(cuts, cuts.offsets.step)[segment] : Span{};
      const bool waits = group.lanes() < warp_size && whole.length > sharing.longest;
      waiting |= warp_ballot(waits && group.lane() == 0);

      const Accumulator tree = tree_of(arguments, group, segment, waits ? Span{} : whole, column);
      if (is_there && !waits && group.lane() == 0)
        store_tree<Op>({arguments, Runs::place(arguments, segment, column)}, whole.length, tree);
      if (waiting == 0) return;
      asker = bit_width(waiting) - 1;
      waiting ^= 1U << asker;
    }
  }

  // The whole warp must call these two.
  static bool owns(const i64* slots, u32 count, Group group, u64 segment) {
    bool has_lost = false;
#pragma unroll 4
    for (u32 i = group.lane(); i < count; i += group.lanes()) has_lost |= slots[i] != i64(segment);
    return warp_ballot(has_lost) >> (lane() - group.lane()) << (warp_size - group.lanes()) == 0;
  }

  static Accumulator tree_of(const auto& arguments, Group group, u64 segment, Span whole,
                             u64 column) {
    constexpr u32 each = sizeof(Accumulator) <= 8 ? 8 : sizeof(Accumulator) <= 24 ? 2 : 1;
    const Tiling& tiling = arguments.tiling;
    const u64 slot = (whole.start + tiling.part_length - 1) >> tiling.part_bits;
    auto count = u32(whole.length >> tiling.part_bits);
    const bool has_parts = !warp_all(count == 0);
    if (has_parts && !owns(owners(arguments) + slot, count, group, segment)) count = 0;

    auto run = Runs::at(arguments, segment, whole.start, column);
    const Accumulator rest = subtree_of<Op, Tuning, Runs::chunk, depth>(
        run, group.bits, count * tiling.part_length, whole.length);
    if (!has_parts) return rest;

    const auto of_round = [&](u32 round) {
      Accumulator subtrees[each];
#pragma unroll
      for (u32 i = 0, part = (round << group.bits | group.lane()) * each; i < each; ++i, ++part) {
        subtrees[i] = part == count ? rest : neutral_of<Op>();
        if (part < count) subtrees[i] = parts(arguments)[(slot + part) * width(tiling) + column];
      }
      Accumulator own[] = {combine_pairwise<Op, each>(subtrees)};
      return join_lanes<Op>(own, group.bits);
    };
    return join_in_turn<Op, depth>(
        of_round, [&](u32 round) { return !warp_all(round * each << group.bits > count); });
  }
};

}  // namespace redux::kernel
