// Strategy `row_segments`, for segments of whole rows. The rows are shared out as the elements of
// `segments` are, and a tile is some of the columns of one share.
//
// The warps of a block take its segments as they come. A short segment goes to a group of threads,
// a longer one to the whole warp, and the longest to the whole block. Only a segment's length
// decides which, so the order in which the warps run never sways a result.
#pragma once

#include "templates/shapes/index.cuh"
#include "templates/shapes/offsets.cuh"
#include "templates/shapes/parts.cuh"
#include "templates/shapes/row_folder.cuh"

namespace redux::kernel {

// What the shares leave of the segments that they cut: as in CutEnds, but for each column.
template <class Accumulator>
class CutRows {
 public:
  explicit CutRows(const TiledArguments& arguments) : arguments_(arguments) {}

  Accumulator& end_of(u32 share, bool is_head, u64 column) const {
    auto* ends = static_cast<Accumulator*>(arguments_.partials);
    return ends[(2 * share + (is_head ? 0 : 1)) * arguments_.tiling.inner + column];
  }

  // These follow the ends, whose size is a multiple of 8.
  i64& continued(u32 share) const {
    return reinterpret_cast<i64*>(&end_of(arguments_.tiling.parts, true, 0))[share];
  }
  i64 continued_by(u32 share) const {
    return share < arguments_.tiling.parts ? continued(share) : -1;
  }

 private:
  const TiledArguments& arguments_;
};

template <class Op, class Tuning>
class RowSegments {
 public:
  static void run(const ViewArguments& arguments) {
    expect_second_pass(arguments);
    const Tiling& tiling = arguments.tiling;
    const u64 across = tiling.tiles / tiling.parts;
    for_each_tile<Op>(
        arguments, [](u64) { return Span{}; },
        [&](u64 tile) {
          const auto share = u32(tile / across);
          const u64 first = (tile - share * across) * lanes;
          if (lanes > 1 && tiling.is_simple) {
            return Tile<lanes>(arguments, first << tiling.lane_bits).reduce(share);
          }
#pragma unroll 1
          for (int slice = 0; slice < lanes; ++slice) {
            Tile<1>(arguments, (first + slice) << tiling.lane_bits).reduce(share);
          }
        });
  }

  // A block joins some columns of the segment that one share leaves to the next.
  static void second_pass(const ViewArguments& arguments) {
    constexpr u32 depth = sizeof(Accumulator) <= 16 ? 8 : 2;
    const Tiling& tiling = arguments.tiling;
    const Group line{tiling.second_lane_bits};
    const u32 across = tiling.second_blocks / (tiling.parts - 1);
    const u32 share = block_index() / across;
    const u64 column = (u64{block_index() % across} << line.bits) + line.lane();
    const u32 lines = block_size >> line.bits;
    const CutRows<Accumulator> cuts(arguments);
    await_previous_kernel();

    if (const i64 segment = cuts.continued(share + 1);
        segment >= 0 && segment != cuts.continued(share)) {
      const bool has_column = column < tiling.inner;
      const bool is_first = has_column && line.index() == 0;
      Chain<Op> chain;
      if (is_first) chain.add(cuts.end_of(share, /*is_head=*/false, column));
      bool goes_on = has_column;
#pragma unroll 1
      for (u32 next = share + 1 + line.index(); goes_on; next += depth * lines) {
        Accumulator heads[depth];
#pragma unroll
        for (u32 i = 0; i < depth; ++i) {
          goes_on = cuts.continued_by(next + i * lines) == segment;
          heads[i] = goes_on ? cuts.end_of(next + i * lines, true, column) : Op::identity();
        }
        chain.add(combine_pairwise<Op, depth>(heads));
      }
      const auto total = reduce_lanes<Op, block_size>(chain.total(), block_size - line.lanes());
      const u64 place = segment * tiling.inner + place_of<Element>(arguments, column);
      if (is_first) store_total<Op>({arguments, place}, total);
    }
    end_second_pass(arguments);
  }

 private:
  using Element = typename Op::Element;
  using Accumulator = typename Op::Accumulator;

  static constexpr u32 block_size = Tuning::block_size;
  static constexpr u32 warps = block_size / warp_size;
  static constexpr int lanes = Tuning::column_loads == ColumnLoads::narrow
                                   ? 1
                                   : Vector<Element, Tuning::vector_bytes>::lanes;

  struct Shared {
    u32 turns;         // that the warps have taken
    u32 longs[warps];  // a bit for each thread that has found a segment for the whole block
  };

  static Shared& shared() { return block_shared<Shared>(); }

  template <int width>
  class Tile {
   public:
    Tile(const ViewArguments& arguments, u64 first_column)
        : arguments_(arguments),
          tiling_(arguments.tiling),
          list_(tiling_, tiling_.offsets.step),
          rows_(arguments, first_column) {}

    void reduce(u32 share) const {
      sync_block();  // the tile before may still be reading its cuts
      if (thread_index() == 0) shared().turns = warps;
      const auto& [from, to] = list_.template cuts_around<1>(share, tiling_.parts);
      const Span segments = segments_between(from, to);
      if (sync_block_any(reduce_by_warps(segments))) reduce_long(segments);
      if (tiling_.parts > 1) reduce_pieces(share, from, to);
    }

   private:
    static Group block() { return {bit_width(block_size - 1)}; }
    static u32 lane() { return thread_index() % warp_size; }

    Span rows_of(Span segments, u64 number) const {
      Span rows[1];
      list_.read(segments.start + number, 0, number < segments.length ? 1 : 0, rows);
      return rows[0];
    }

    // Gives whether it has passed over any segment as too long.
    bool reduce_by_warps(Span segments) const {
      const u32 turn_bits = 5 - tiling_.group_bits;  // of the segments that a warp takes at once
      const u32 own = lane() >> tiling_.group_bits;
      bool has_long = false;
      u64 first = thread_index() / warp_size << turn_bits;
#pragma unroll 1
      for (Span next = rows_of(segments, first + own); first < segments.length;) {
        const Span rows = next;
        const u64 segment = segments.start + first;
        const bool is_there = first + own < segments.length;
        first = u64{shuffle_from(lane() == 0 ? add_in_block(&shared().turns, 1) : 0, 0)}
                << turn_bits;
        next = rows_of(segments, first + own);
        reduce_turn(segment, is_there, rows);
        has_long |= rows.length > tiling_.longest_for_warp;
      }
      return has_long;
    }

    // First each group takes its own segment, if that is short. Then the warp takes the others.
    void reduce_turn(u64 first, bool is_there, Span own) const {
      Group group{tiling_.group_bits};
      const bool is_short = own.length <= tiling_.longest_unsorted;
      u32 others =
          warp_ballot(!is_short && own.length <= tiling_.longest_for_warp && group.lane() == 0);
      bool is_wanted = is_there && is_short;
      Span rows = is_short ? own : Span{};
#pragma unroll 1
      for (u32 owner = lane();;) {
        const auto totals = rows_.reduce(group, rows, 0);
        if (is_wanted && rows_.gets_totals(group))
          rows_.store(first + (owner >> tiling_.group_bits), totals);
        if (others == 0) return;
        owner = bit_width(others) - 1;
        others ^= 1U << owner;
        rows = shuffle_words(own, [&](u32 word) { return shuffle_from(word, owner); });
        group = {5};
        is_wanted = true;
      }
    }

    void reduce_long(Span segments) const {
#pragma unroll 1
      for (u64 first = 0; first < segments.length; first += block_size) {
        const u64 length = rows_of(segments, first + thread_index()).length;
        const u32 longs = warp_ballot(length > tiling_.longest_for_warp);
        if (lane() == 0) shared().longs[thread_index() / warp_size] = longs;
        if (!sync_block_any(longs != 0)) continue;
#pragma unroll 1
        for (u32 warp = 0; warp < warps; ++warp) {
#pragma unroll 1
          for (u32 left = shared().longs[warp]; left != 0; left &= left - 1) {
            const u64 segment =
                segments.start + first + warp * warp_size + bit_width(left & -left) - 1;
            const auto totals = rows_.reduce(block(), list_[segment], 0);
            if (rows_.gets_totals(block())) rows_.store(segment, totals);
          }
        }
        sync_block();
      }
    }

    void reduce_pieces(u32 share, const Cut& from, const Cut& to) const {
      const CutRows<Accumulator> cuts(arguments_);
      if (rows_.column() == 0 && thread_index() == 0)
        cuts.continued(share) = from.is_inside() ? from.segment : -1;
      for_each_piece(from, to, [&](bool is_head, Span piece, u64 first_index) {
        const auto totals = rows_.reduce(block(), piece, first_index);
        if (!rows_.gets_totals(block())) return;
#pragma unroll
        for (int c = 0; c < width; ++c)
          cuts.end_of(share, is_head, rows_.column() + c) = totals.at[c];
      });
    }

    const ViewArguments& arguments_;
    const Tiling& tiling_;
    SegmentList list_;
    RowFolder<Op, Tuning, width> rows_;
  };
};

}  // namespace redux::kernel
