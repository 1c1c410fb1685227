// Strategy `long_segments`: each block takes one part of one segment, and the parts are joined as
// those of rows are. A set of up to 32 segments has a fixed number of blocks, and deals them out by
// length. So one read of the offsets tells a block its part, with no search and no barrier.
#pragma once

#include "templates/shapes/index.cuh"
#include "templates/shapes/offsets.cuh"
#include "templates/shapes/parts.cuh"
#include "templates/shapes/run.cuh"

namespace redux::kernel {

// A segment's set, with one segment in each lane. A whole warp must make it, and call its methods.
//
// Parts are cut where the input's stretches of `unit` elements end. Each segment gets one block,
// and the blocks left over go by length, so a few may stay idle.
template <class Op, u32 unit>
class Deal {
 public:
  Deal(const Tiling& tiling, u64 segment)
      : first_(segment - segment % tiling.segments_each), first_tile_(first_ * tiling.parts) {
    const auto count =
        u32(lesser(tiling.outputs - lesser(first_, tiling.outputs), tiling.segments_each));
    Span own[1];
    segments_of<Op>(tiling).read(first_ + lane(), 0, lane() < count ? 1 : 0, own);
    own_ = own[0];
    const u64 units = own_.length == 0 ? 0 : (own_.end() - 1) / unit + 1 - own_.start / unit;
    const u64 total = warp_add_long(units);
    const u32 spare = count * (tiling.parts - 1);
    quota_ = greater<u64>(spare == 0 ? total : (total + spare - 1) / spare, 1);
    parts_ = lane() < count ? u32((greater<u64>(units, 1) - 1) / quota_) + 1 : 0;
    before_ = sum_up_to_lane(parts_) - parts_;
  }

  PartRange parts_of(u64 segment) const {
    const auto owner = u32(segment - first_);
    return {u32(first_tile_) + shuffle_from(before_, owner), shuffle_from(parts_, owner)};
  }

  // Calls visit(segment, piece, first_index) with a tile's part, if it has one.
  void with_part(u64 tile, auto visit) const {
    const u32 part = u32(tile - first_tile_) - before_;  // huge in the lanes after its own
    const u32 owners = warp_ballot(part < parts_);
    if (owners == 0) return;
    const u32 owner = bit_width(owners) - 1;
    const auto owners_value = [&](auto value) {
      return shuffle_words(value, [&](u32 word) { return shuffle_from(word, owner); });
    };
    const u64 cut = (own_.start / unit + part * quota_) * unit;
    const u64 start = greater(cut, own_.start);
    visit(first_ + owner,
          owners_value(Span{start, lesser(cut + quota_ * unit, own_.end()) - start}),
          owners_value(start - own_.start));
  }

 private:
  static u32 lane() { return thread_index() % warp_size; }

  u64 first_;
  u64 first_tile_;
  u64 quota_;  // of units, for a block
  Span own_;
  u32 parts_;
  u32 before_;  // the parts of the lanes before
};

template <class Op, class Tuning>
struct DealtParts {
  using Set = Deal<Op, Tuning::block_size * Tuning::unroll * 16 / width_of<typename Op::Element>>;

  static PartRange parts_of(const Tiling& tiling, u32 segment) {
    return Set(tiling, segment).parts_of(segment);
  }
};

template <class Op, class Tuning>
struct LongSegments : Parts<Op, Tuning, DealtParts<Op, Tuning>> {
  static void run(const TiledArguments& arguments) {
    if (LongSegments::has_collected(arguments)) return;
    prefetch_opening<Op>(arguments);
    for_each_tile<Op>(
        arguments, [](u64) { return Span{}; }, [&](u64 tile) { reduce(arguments, tile); });
  }

 private:
  static void reduce(const TiledArguments& arguments, u64 tile) {
    const Tiling& tiling = arguments.tiling;
    const typename DealtParts<Op, Tuning>::Set set(tiling,
                                                   LongSegments::of_tile(tiling, tile).whole);
    set.with_part(tile, [&](u64 segment, Span piece, u64 first_index) {
      const Group block{bit_width(Tuning::block_size - 1)};
      const auto total = reduce_run<Op, Tuning>(arguments, block, piece, first_index);
      if (thread_index() == 0) LongSegments::put_in_slot(arguments, segment, u32(tile), total);
    });
  }
};

}  // namespace redux::kernel
