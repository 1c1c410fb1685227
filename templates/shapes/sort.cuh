// Segment stage `sort`. A block reduces whole segments a round at a time. A thread folds a tiny
// segment on the spot. The others are sorted by size, and each goes to a group of threads that
// loads it in about one batch.
//
// The order within a size varies from run to run. A segment's group size, and so its bits, do not.
#pragma once

#include "templates/shapes/offsets.cuh"
#include "templates/shapes/run.cuh"
#include "templates/shapes/tiny.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
class Sort {
 public:
  using Element = typename Op::Element;

  // A barrier must come between this and reduce().
  explicit Sort(const TiledArguments& arguments) : arguments_(arguments) {
    if (thread_index() <= tiny) block_shared<Shared>().tallies[thread_index()] = 0;
  }

  void reduce(u64 first, u64 end) {
#pragma unroll 1
    for (; first < end; first += round_size) reduce_round(first, left_of(end, first));
  }

 private:
  static constexpr u32 block_size = Tuning::block_size;
  static constexpr u32 batch_elements = Tuning::unroll * 16 / width_of<Element>;
  // A thread's segments in a round, as far as registers and shared memory allow.
  static constexpr int together =
      sizeof(typename Op::Accumulator) > 16                                   ? 1
      : width_of<Element> > 4 || operands_of<Element> > 1 || block_size > 512 ? 2
                                                                              : 4;
  static constexpr u32 round_size = together * block_size;

  // The sizes. One up to `for_warp` takes a group of 2^size threads.
  static constexpr u32 for_warp = 5;
  static constexpr u32 for_block = 6;
  static constexpr u32 tiny = 7;

  struct alignas(16) Listed {
    static constexpr int length_bits = 53;

    u64 start;
    u64 packed;  // the length, and above it the segment's place in the round

    Span span() const { return {start, packed % (u64{1} << length_bits)}; }
    u32 place() const { return u32(packed >> length_bits); }
  };

  struct Shared {
    Listed list[round_size];
    u32 tallies[tiny + 1];  // of each size, over all the rounds
  };

  // Of the list. Lane k of each warp holds that of size k.
  struct Stretch {
    u32 start;
    u32 count;
  };

  struct Rank {
    u32 size = tiny;
    u32 tally = 0;  // before it
  };

  using Spans = Span[together];

  void reduce_round(u64 first, i32 left) {
    Spans spans;
    const i32 left_here = left - i32(thread_index());
    segments_of<Op>(arguments_.tiling).read(first + thread_index(), block_size, left_here, spans);

    i32 lengths[together];  // as far as 32 bits need to tell
    bool has_longer = false;
#pragma unroll
    for (int s = 0; s < together; ++s) {
      lengths[s] = i32(lesser<u64>(spans[s].length, 1 << 30));
      has_longer |= lengths[s] > longest_tiny;
    }
    Rank ranks[together];
    if (!warp_all(!has_longer)) {
#pragma unroll
      for (int s = 0; s < together; ++s) ranks[s] = tally(size_of(lengths[s]));
    }
    const bool has_list = sync_block_any(has_longer);
    const Stretch stretch = has_list ? list_by_size(spans, ranks) : Stretch{};
    if (left > i32{round_size}) prefetch_round(first + round_size, left - round_size, spans);
    reduce_tiny<Op, block_size>(arguments_, first + thread_index(), left_here, spans, lengths);
    if (has_list) reduce_list(first, stretch);
  }

  // The last thread knows where the round will start, and guesses that it is as long as the mean.
  // Long rounds gain nothing, and would crowd each other out of L2.
  void prefetch_round(u64 first, u32 left, const Spans& spans_before) const {
    const Tiling& tiling = arguments_.tiling;
    if (thread_index() == 0) segments_of<Op>(tiling).prefetch(first, lesser(left, round_size));
    if (thread_index() != block_size - 1 || tiling.prefetch_tiles == 0) return;
    const u64 start = spans_before[together - 1].end();
    const auto mean = u64(tiling.mean_length * round_size);
    if (mean * width_of < Element >> 32 * round_size) return;
    prefetch_input<Op>(arguments_, {start, lesser(mean, tiling.length - start)});
  }

  u32 size_of(i32 length) const {
    // One warp may be left with this much, and not hold the block up for long.
    const u64 share = arguments_.tiling.part_length / (4 * block_size / warp_size);
    const auto longest =
        i32(lesser<u64>(greater<u64>(share, 2 * warp_size * batch_elements), 1 << 24));
    const u32 size = bit_width(lesser((length - 1) / batch_elements, warp_size - 1));
    return length <= longest_tiny ? tiny : length > longest ? for_block : size;
  }

  // Neighbours of one size stay neighbours.
  static Rank tally(u32 size) {
    const u32 lane = thread_index() % warp_size;
    const u32 peers = warp_match(size);
    const u32 leader = bit_width(peers) - 1;
    u32 before = 0;
    if (lane == leader) {
      before = add_in_block(&block_shared<Shared>().tallies[size], count_bits(peers));
    }
    return {size, shuffle_from(before, leader) + count_bits(peers & ((1U << lane) - 1))};
  }

  Stretch list_by_size(const Spans& spans, const Rank* ranks) {
    Shared& shared = block_shared<Shared>();
    const u32 lane = thread_index() % warp_size;
    const u32 earlier = tallied_;
    if (lane < tiny) tallied_ = shared.tallies[lane];
    Stretch stretch{0, tallied_ - earlier};
    u32 sum = stretch.count;
#pragma unroll
    for (int mask = 1; mask < int{tiny}; mask *= 2) {
      const u32 others = shuffle_xor(sum, mask);
      if (lane & mask) stretch.start += others;
      sum += others;
    }
#pragma unroll
    for (int s = 0; s < together; ++s) {
      const u32 slot = shuffle_from(stretch.start - earlier, ranks[s].size) + ranks[s].tally;
      if (ranks[s].size == tiny) continue;
      const u64 place = thread_index() + s * block_size;
      shared.list[slot] = {spans[s].start, spans[s].length | place << Listed::length_bits};
    }
    sync_block();
    return stretch;
  }

  // The largest first. Each size starts at the warp after the one where the last size ended.
  void reduce_list(u64 first, Stretch stretch) const {
    u32 taken = 0;
#pragma unroll 1
    for (u32 sizes = warp_ballot(stretch.count > 0); sizes != 0;) {
      const u32 size = bit_width(sizes) - 1;
      sizes ^= 1U << size;
      const Group group{size <= for_warp ? size : bit_width(block_size - 1)};
      const Listed* list = block_shared<Shared>().list + shuffle_from(stretch.start, size);
      const u32 busy = shuffle_from(stretch.count, size) << group.bits;
      const u32 threads = (busy + warp_size - 1) / warp_size * warp_size;
#pragma unroll 1
      for (u32 at = (thread_index() - taken) % block_size; at < threads; at += block_size) {
        const Listed mine = at < busy ? list[at >> group.bits] : Listed{};
        const auto total = reduce_run<Op, Tuning>(arguments_, group, mine.span(), 0);
        if (at < busy && group.lane() == 0)
          store_total<Op>({arguments_, first + mine.place()}, total);
      }
      taken += threads;
    }
  }

  const TiledArguments& arguments_;
  u32 tallied_ = 0;  // in lane k, of size k
};

}  // namespace redux::kernel
