// Reads segments' offsets, and shares the segments out among blocks.
//
// The work is laid on one line: segment i stands at its begin plus i times a weight. Each block
// takes an equal stretch of the line, and finds its segments by a search. Where the begins do not
// rise, the stretches hold unequal work, but every segment is still taken exactly once.
#pragma once

#include "templates/shapes/tiles.cuh"

namespace redux::kernel {

// Where one block's work ends and the next one's starts.
struct Cut {
  i64 segment = -1;  // the last one that starts before it
  Span whole{};      // that segment, if it goes on in the next block
  u64 position = 0;  // in the input

  bool is_inside() const { return whole.length > 0; }
};

// The segments that lie wholly between two cuts.
inline Span segments_between(const Cut& from, const Cut& to) {
  const i64 end = to.segment + (to.is_inside() ? 0 : 1);
  return {u64(from.segment + 1), u64(greater<i64>(end - from.segment - 1, 0))};
}

// Calls visit(is_head, piece, first_index) for what lies between two cuts of the segments that they
// are inside: the head of that work, and its tail. A piece that both cuts bound counts as the head.
inline void for_each_piece(const Cut& from, const Cut& to, auto visit) {
  const bool is_one_piece = to.is_inside() && to.segment == from.segment;
#pragma unroll 1
  for (int side = 0; side < 2; ++side) {
    const bool is_head = side == 0;
    const Cut& cut = is_head ? from : to;
    if (!cut.is_inside() || (!is_head && is_one_piece)) continue;
    const u64 start = is_head ? from.position : to.whole.start;
    const u64 end = is_head && !is_one_piece ? from.whole.end() : to.position;
    visit(is_head, Span{start, end - start}, start - cut.whole.start);
  }
}

class SegmentList {
 public:
  SegmentList(const Tiling& tiling, i64 step) : tiling_(tiling), step_(step) {}

  // Calls use(i, begin, end) with the offsets of segments that lie `stride` apart, as unsigned
  // words of their own width. Past `left`, both are zero.
  template <int count>
  void visit(u64 first, u32 stride, i32 left, auto use) const {
    tiling_.offsets.bytes == 4 ? visit_as<u32, count>(first, stride, left, use)
                               : visit_as<u64, count>(first, stride, left, use);
  }

  // Reads such segments. Offsets are clipped to the input, and an end before its begin gives an
  // empty segment.
  template <int count>
  void read(u64 first, u32 stride, i32 left, Span (&spans)[count]) const {
    visit<count>(first, stride, left, [&]<class Word>(int i, Word raw_begin, Word raw_end) {
      // With the bias added, signed offsets compare as unsigned ones do.
      const Word bias = tiling_.offsets.is_signed ? ~Word{0} / 2 + 1 : 0;
      const Word limit = bias + Word(lesser<u64>(tiling_.length, ~bias));
      const Word begin = lesser(greater<Word>(raw_begin + bias, bias), limit);
      const Word end = greater(lesser<Word>(raw_end + bias, limit), begin);
      spans[i] = {begin - bias, end - begin};
    });
  }

  // The highest offset that needs no clipping.
  u64 highest() const {
    const Offsets& offsets = tiling_.offsets;
    return lesser(tiling_.length, ~u64{0} >> (64 - 8 * offsets.bytes + offsets.is_signed));
  }

  // Whether each segment's end is the next one's begin.
  bool has_one_array() const {
    const Offsets& offsets = tiling_.offsets;
    return offsets.ends == static_cast<const u8*>(offsets.begins) + offsets.bytes;
  }

  Span operator[](u64 segment) const {
    Span spans[1];
    read(segment, 0, 1, spans);
    return spans[0];
  }

  // Whether a sample of the segments start close to where they would, were they all alike. Every
  // thread must call it, and every block gets the same answer. The sample is spaced by the golden
  // ratio, so that it does not fall in step with a pattern in the lengths.
  bool is_even(u32 least_slack) const {
    if (tiling_.segments_each == 0) return false;
    bool strays = false;
    if (thread_index() < 2 * warp_size) {
      const u64 probe = tiling_.outputs * u16(~(thread_index() * 40503)) >> 16;
      const f32 off = f32((*this)[probe].start) - f32(probe) * tiling_.mean_length;
      strays = greater(off, -off) > f32(greater<u64>(slack(), least_slack));
    }
    return !sync_block_any(strays);
  }

  // Where one share of the work starts and ends. A segment is cut only at a multiple of `unit`.
  // Every thread must call it.
  template <u32 unit = 128>
  const auto& cuts_around(u32 share, u32 shares, bool goes_by_count = false) const {
    auto& cuts = block_shared<SharedArray<Cut, 2>>().at;
    if (const u32 warp = thread_index() / warp_size; warp < 2) {
      const Cut cut = cut_before<unit>(share + warp, shares, goes_by_count);
      if (thread_index() % warp_size == 0) cuts[warp] = cut;
    }
    sync_block();
    return cuts;
  }

  // Asks L2 for the offsets of `count` segments.
  void prefetch(u64 first, u64 count) const {
    if (step_ != 1) return;
    const Offsets& offsets = tiling_.offsets;
    const auto* begins = static_cast<const u8*>(offsets.begins) + first * offsets.bytes;
    const auto* ends = static_cast<const u8*>(offsets.ends) + first * offsets.bytes;
    prefetch_within(begins, count * offsets.bytes);
    if (!has_one_array()) prefetch_within(ends, count * offsets.bytes);
  }

  // Each step cuts the range in 32, and counts the probes that stand before the point. Whatever the
  // offsets, a later point never gives a lower count. A whole warp must call it.
  u64 count_before(u64 point) const {
    u64 low = 0;
#pragma unroll 1
    for (u64 high = tiling_.outputs; low < high;) {
      const u64 step = (high - low + warp_size - 1) / warp_size;
      const u64 probe = low + (thread_index() % warp_size + 1) * step - 1;
      low += step * warp_add(probe < high && (*this)[probe].start + probe * weight() < point);
      high = lesser(high, low + step - 1);
    }
    return low;
  }

 private:
  u64 weight() const { return tiling_.segment_weight; }

  // So much more or less work makes no odds to a block.
  u64 slack() const { return tiling_.part_length / 16; }

  // A whole warp must call it.
  template <u32 unit>
  Cut cut_before(u32 block, u32 blocks, bool goes_by_count) const {
    if (block == 0) return {};
    if (block == blocks) return {i64(tiling_.outputs) - 1};
    if (goes_by_count) return {i64(block * tiling_.segments_each) - 1};
    const u64 point = block * tiling_.part_length;
    const i64 segment = i64(count_before(point)) - 1;
    if (segment < 0) return {};

    // A round position keeps both sides aligned. A short piece is not worth cutting off.
    const Span whole = (*this)[segment];
    const u64 position = (point - lesser(point, segment * weight())) / unit * unit;
    if (position <= whole.start + lesser(slack(), whole.length / 2)) return {segment - 1};
    if (position + slack() >= whole.end()) return {segment};
    return {segment, whole, position};
  }

  template <class Word, int count>
  void visit_as(u64 first, u32 stride, i32 left, auto use) const {
    const Offsets& offsets = tiling_.offsets;
    Word begins[count];
    Word ends[count];
#pragma unroll
    for (u32 i = 0; i < count; ++i) {
      const bool is_there = i32(i * stride) < left;
      const auto offset_in = [&](const void* array) {
        return load_element_if(
            is_there, static_cast<const Word*>(array) + i64(first) * step_ + i * stride * step_);
      };
      begins[i] = offset_in(offsets.begins);
      ends[i] = offset_in(offsets.ends);
    }
#pragma unroll
    for (int i = 0; i < count; ++i) use(i, begins[i], ends[i]);
  }

  const Tiling& tiling_;
  i64 step_;  // from one offset to the next
};

// A step that the compiler can see costs nothing.
template <class Op>
inline SegmentList segments_of(const Tiling& tiling) {
  return {tiling, is_spaced<typename Op::Element> ? tiling.offsets.step : 1};
}

}  // namespace redux::kernel
