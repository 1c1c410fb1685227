// Strategies `segment_groups` and `short_segments`: a group of threads takes each segment, so a
// block needs no search, and loads as soon as it has read its own offsets.
//
// A block's segments are a tile. Those that are too long for a group go to its warps, or to the
// whole block. But if the tile is heavy, they go to the helpers: the first blocks of the grid,
// which share the work as in `segments`, and pass over every other segment.
#pragma once

#include "templates/shapes/cross_block.cuh"
#include "templates/shapes/index.cuh"
#include "templates/shapes/offsets.cuh"
#include "templates/shapes/run.cuh"

namespace redux::kernel {

// Calls visit() for each of first, first + step, ... below `end` that is wanted. The lanes ask
// about 32 at once, so a whole warp must call it.
inline void for_each_wanted(u64 first, u64 end, u32 step, auto is_wanted, auto visit) {
#pragma unroll 1
  for (; first < end; first += warp_size * step) {
    const u64 own = first + thread_index() % warp_size * step;
#pragma unroll 1
    for (u32 lanes = warp_ballot(own < end && is_wanted(own)); lanes != 0; lanes &= lanes - 1) {
      visit(first + (bit_width(lanes & -lanes) - 1) * step);
    }
  }
}

template <class Op, class Tuning, bool loads_vectors>
class Grouped {
 public:
  static void run(const TiledArguments& arguments) { Grouped(arguments).run_block(); }
  static void second_pass(const TiledArguments& arguments) {
    Grouped(arguments).cross_block_.second_pass();
  }

 private:
  using Accumulator = typename Op::Accumulator;

  static constexpr u32 block_size = Tuning::block_size;
  static constexpr int batch_elements = Tuning::unroll * 16 / width_of<typename Op::Element>;
  static constexpr u32 longest_for_warp = 4 * warp_size * batch_elements;

  explicit Grouped(const TiledArguments& arguments)
      : arguments_(arguments),
        tiling_(arguments.tiling),
        list_(segments_of<Op>(tiling_)),
        cross_block_(arguments, helpers()) {}

  u32 helpers() const { return tiling_.parts; }
  u32 tile_bits() const { return bit_width(block_size - 1) - tiling_.lane_bits; }

  void run_block() const {
    expect_second_pass(arguments_);
    if (thread_index() == 0 && block_index() < tiling_.lead) prefetch_offsets(block_index());
    prefetch_opening<Op>(arguments_);
    await_previous_kernel();

    const bool is_helper = block_index() < helpers();
    Cut from;
    Cut to;
    if (is_helper) {
      if (is_all_light()) return cross_block_.leave_none();
      const auto& cuts = list_.cuts_around(block_index(), helpers());
      from = cuts[0];
      to = cuts[1];
      if (thread_index() == 0) cross_block_.own().continued = -1;
    } else {
      const u64 tile = block_index() - helpers();
      if (thread_index() == 0 && tiling_.prefetch_tiles > 1) prefetch_ahead(tile + tiling_.lead);
      if (reduce_short(tile)) return;
      from.segment = i64(tile << tile_bits()) - 1;
      to.segment = i64(lesser((tile + 1) << tile_bits(), tiling_.outputs)) - 1;
    }
    reduce_long(from, to, is_helper);
    if (is_helper) cross_block_.end_first_pass();
  }

  Span span_of(u64 tile) const {
    const u64 start = list_[tile << tile_bits()].start;
    const u64 end = list_[lesser((tile + 1) << tile_bits(), tiling_.outputs) - 1].end();
    return {start, greater(start, end) - start};
  }

  bool is_heavy(u64 tile) const { return span_of(tile).length > tiling_.heaviest; }

  // False also where there are too many tiles to look at. Every helper gets the same answer.
  bool is_all_light() const {
    if (tiling_.tiles > 4 * block_size) return false;
    bool has_heavy = false;
#pragma unroll 1
    for (u32 tile = thread_index(); tile < tiling_.tiles; tile += block_size)
      has_heavy |= is_heavy(tile);
    return !sync_block_any(has_heavy);
  }

  void prefetch_offsets(u64 tile) const {
    if (const u64 first = tile << tile_bits(); first < tiling_.outputs)
      list_.prefetch(first, lesser<u64>(1 << tile_bits(), tiling_.outputs - first));
  }

  void prefetch_ahead(u64 tile) const {
    if (tile >= tiling_.tiles) return;
    prefetch_offsets(tile + tiling_.lead);
    prefetch_input<Op>(arguments_, span_of(tile));
  }

  // Gives whether that was all of the tile.
  bool reduce_short(u64 tile) const {
    const Group group{tiling_.lane_bits};
    const u64 segment = (tile << tile_bits()) + group.index();
    Span run[1];
    list_.read(segment, 0, segment < tiling_.outputs ? 1 : 0, run);
    const bool is_long = run[0].length > tiling_.longest_unsorted;
    const Accumulator total = reduce_groups<Op, block_size>(
        fold(group, {run[0].start, is_long ? 0 : run[0].length}), group.bits);
    if (segment < tiling_.outputs && !is_long && group.lane() == 0)
      store_total<Op>({arguments_, segment}, total);
    return !sync_block_any(is_long);
  }

  Accumulator fold(Group group, Span run) const {
    const auto input = input_of<Op>(arguments_);
    if constexpr (loads_vectors) {
      return RunFolder<Op, Tuning>(arguments_, input, group, run, 0).total();
    } else {
      const auto length = i32(run.length);
      const auto stride = i32(group.lanes());
      ScalarFolderOf<Op> folder;
#pragma unroll 1
      for (auto at = i32(group.lane()); at < length; at += batch_elements * stride) {
        const auto batch =
            load_scalars<batch_elements>(input + run.start + at, length - at, at, stride);
        if (all_loads_are_issued(arguments_)) folder.add(batch);
      }
      return folder.total();
    }
  }

  // Those between the cuts whose tiles are heavy, or else those whose tiles are not.
  void reduce_long(const Cut& from, const Cut& to, bool of_heavy) const {
    const auto first = u64(from.segment + (from.is_inside() ? 0 : 1));
    const auto end = u64(to.segment + 1);
    if (first >= end) return;
    for_each_wanted(
        first >> tile_bits(), ((end - 1) >> tile_bits()) + 1, 1,
        [&](u64 tile) { return is_heavy(tile) == of_heavy; },
        [&](u64 tile) {
#pragma unroll 1
          for (int turn = 0; turn < 2; ++turn) {
            reduce_by_teams(/*is_block=*/turn == 1, greater(first, tile << tile_bits()),
                            lesser(end, (tile + 1) << tile_bits()), from, to);
          }
        });
  }

  // A team is a warp or the block. A segment that is cut is the block's.
  void reduce_by_teams(bool is_block, u64 first, u64 end, const Cut& from, const Cut& to) const {
    const Group team{bit_width((is_block ? block_size : warp_size) - 1)};
    const auto is_cut_by = [](const Cut& cut, u64 segment) {
      return cut.is_inside() && i64(segment) == cut.segment;
    };
    const auto is_ours = [&](u64 segment) {
      const u64 length = list_[segment].length;
      const bool is_cut = is_cut_by(from, segment) || is_cut_by(to, segment);
      return length > tiling_.longest_unsorted && is_block == (is_cut || length > longest_for_warp);
    };
    for_each_wanted(first + team.index(), end, block_size >> team.bits, is_ours, [&](u64 segment) {
      const Span whole = list_[segment];
      const bool is_head = is_cut_by(from, segment);
      const bool goes_on = is_cut_by(to, segment);
      const u64 start = is_head ? from.position : whole.start;
      const Span piece{start, (goes_on ? to.position : whole.end()) - start};
      const Accumulator total =
          reduce_run<Op, Tuning>(arguments_, team, piece, start - whole.start);
      if (team.lane() != 0) return;
      if (is_head) {
        cross_block_.own().continued = i64(segment);
        cross_block_.own().head = total;
      } else if (goes_on) {
        cross_block_.own().tail = total;
      } else {
        store_total<Op>({arguments_, segment}, total);
      }
    });
  }

  const TiledArguments& arguments_;
  const Tiling& tiling_;
  SegmentList list_;
  CrossBlock<Op, block_size> cross_block_;
};

template <class Op, class Tuning>
using SegmentGroups = Grouped<Op, Tuning, /*loads_vectors=*/true>;
template <class Op, class Tuning>
using ShortSegments = Grouped<Op, Tuning, /*loads_vectors=*/false>;

}  // namespace redux::kernel
