// Strategy `keys`, which reduces each run of equal keys in one read of the keys and the values.
//
// A block takes a tile, each of its warps a stretch of that, and each thread a few neighbours:
//
//   1. The threads find where runs end, and the block posts how many do.
//   2. Each thread folds its values. At a run's end, it puts the total by and starts afresh. A scan
//      through the warp joins what is left over.
//   3. The block learns how many runs come before its own, and stores its totals and their keys.
//
// A second pass joins the runs that span tiles. The blocks tell each other only counts, so their
// timing never sways a result.
#pragma once

#include "templates/shapes/cross_block.cuh"
#include "templates/shapes/key_array.cuh"
#include "templates/shapes/look_back.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
class ByKey {
 public:
  static void run(const KeyArguments& arguments) {
    expect_second_pass(arguments);
    if (thread_index() == 0) prefetch(arguments);
    await_previous_kernel();
    ByKey(arguments, start_of_tile(block_index()) + warp() * stretch).reduce();
  }

  static void second_pass(const KeyArguments& arguments) {
    await_previous_kernel();
    const u64 note = u64{block_index()} * block_size + thread_index();
    if (note < 2 * u64{arguments.blocks}) arguments.keys.notes[note] = 0;
    CrossBlock<Op, block_size>(arguments).second_pass();
  }

 private:
  using Accumulator = typename Op::Accumulator;

  // An f32 element is rounded 15 times in its thread, 6 in the warp, 1 in the block and 8 across
  // blocks, which is within the bound of sum.cuh.
  static constexpr int steps = 2 * Tuning::unroll;
  static constexpr u32 block_size = Tuning::block_size;
  static constexpr u32 warps = block_size / warp_size;
  static constexpr u32 stretch = steps * warp_size;
  static constexpr u32 tile = warps * stretch;

  using Values = ScalarBatch<typename Op::Element, steps>;

  struct Starts {
    using Accumulator = u64;
    static u64 combine(u64 a, u64 b) { return greater(a, b); }
  };

  // Of each warp's stretch.
  struct Shared {
    Accumulator totals[warps][stretch];  // of the runs that end in it, as far as they lie in it
    Accumulator tails[warps];            // of what follows its last end
    u16 spots[warps][stretch];           // where those runs end
    RunEnds ends[warps];
  };

  static Shared& shared() { return block_shared<Shared>(); }
  static u32 warp() { return thread_index() / warp_size; }
  static u32 lane() { return thread_index() % warp_size; }
  static u64 start_of_tile(u32 block) { return u64{block} * tile; }

  // A block spends most of its life waiting for those before it, with no load in flight. So it asks
  // L2 for a later block's tile, and the first blocks for their own too.
  static void prefetch(const KeyArguments& arguments) {
    const Tiling& tiling = arguments.tiling;
    const u64 lead = tiling.part_length;
    const u64 own = start_of_tile(block_index());
#pragma unroll 1
    for (u64 first = own < lead ? own : own + lead; first < tiling.length; first += lead) {
      const Span span{first, lesser<u64>(tile, tiling.length - first)};
      KeyArray(tiling).prefetch(span);
      prefetch_input<Op>(arguments, span);
      if (first >= lead) return;
    }
  }

  ByKey(const KeyArguments& arguments, u64 first)
      : arguments_(arguments),
        keys_(arguments.tiling),
        first_(first),
        ends_(keys_.ends_from<steps>(first + lane() * steps)),
        enders_(warp_ballot(ends_ != 0)) {}

  void reduce() const {
    const u32 rank = count_ends();
    sync_block();
    const u32 count = ends_before(warps).count;
    const LookBack<RunCounts, block_size> counts(arguments_.keys.notes, count);

    const u64 own_first = first_ + lane() * steps;
    Values values = load_neighbours<steps>(input_of<Op>(arguments_) + own_first,
                                           left_of(arguments_.tiling.length, own_first));
    if constexpr (SeesIndices<Op>) values.first_index = own_first - start_of_open_run();
    enders_ == 0 ? fold_whole(values) : fold_runs(values, rank);

    const u64 place = counts.amount_before([&](u32 block) -> u64 { return ends_in(block).count; });
    if (enders_ != 0) store(place + ends_before(warp()).count);
    if (thread_index() <= warps) join_warps(place);
    if (thread_index() == 0 && block_index() + 1 == arguments_.blocks)
      store_count(arguments_.keys, place + count);
  }

  // From the stretch's start to this thread's last end, if it has one.
  u32 last_end() const { return lane() * steps + bit_width(ends_); }
  // A bit for each thread before this one that has an end.
  u32 earlier_enders() const { return enders_ & ~(~0U << lane()); }

  // Notes the stretch's ends, and gives how many come before this thread's.
  u32 count_ends() const {
    const u32 count = enders_ == 0 ? 0 : sum_up_to_lane(count_bits(ends_));
    if (lane() == bit_width(enders_ | 1) - 1) shared().ends[warp()] = {count, last_end()};
    return count - count_bits(ends_);
  }

  RunEnds ends_in(u32 block) const { return keys_.ends_in(start_of_tile(block), tile); }

  // In the tile's first so many stretches.
  static RunEnds ends_before(u32 warp) {
    RunEnds all{};
#pragma unroll
    for (u32 w = 0; w < warps; ++w) {
      const RunEnds ends = w < warp ? shared().ends[w] : RunEnds{};
      all = {all.count + ends.count, ends.count > 0 ? w * stretch + ends.last : all.last};
    }
    return all;
  }

  // Of the run that holds this thread's first element. Every thread must call it.
  u64 start_of_open_run() const {
    const auto past = [](u32 block, RunEnds ends) {
      return ends.count == 0 ? 0 : start_of_tile(block) + ends.last;
    };
    const u64 before_tile =
        LookBack<Starts, block_size>(arguments_.keys.notes + arguments_.blocks,
                                     past(block_index(), ends_before(warps)))
            .amount_before([&](u32 block) { return past(block, ends_in(block)); });
    const u32 in_stretch = shuffle_from(last_end(), bit_width(earlier_enders() | 1) - 1);
    if (earlier_enders() != 0) return first_ + in_stretch;
    return greater(before_tile, past(block_index(), ends_before(warp())));
  }

  // A stretch in which no run ends is either whole, or past the input's end.
  static void fold_whole(Values values) {
    values.is_full = true;
    const auto tail = values.left > 0 ? reduce_warp<Op>(fold_scalars<Op>(values)) : Op::identity();
    if (lane() == 0) shared().tails[warp()] = tail;
  }

  void fold_runs(const Values& values, u32 rank) const {
    Accumulator* const totals = shared().totals[warp()];
    Accumulator total = Op::identity();
    u64 index = values.first_index;
    u32 next = rank;
#pragma unroll
    for (int i = 0; i < steps; ++i, ++index) {
      if (i < values.left) total = Op::fold(total, values.elements[i], index);
      if ((ends_ >> i & 1) == 0) continue;
      shared().spots[warp()][next] = u16(lane() * steps + i);
      totals[next++] = total;
      total = Op::identity();
      index = ~u64{0};
    }

    const auto from_below = [](Accumulator own, u32 apart) {
      return shuffle_words(own, [&](u32 word) { return shuffle_up(word, apart); });
    };
    const u32 depth = ends_ != 0 ? 0 : lane() + 1 - bit_width(earlier_enders() | 1);
    const u32 deepest = warp_max(depth);
#pragma unroll 1
    for (u32 apart = 1; apart <= deepest; apart *= 2) {
      const Accumulator earlier = from_below(total, apart);
      if (apart <= depth) total = Op::combine(earlier, total);
    }
    const Accumulator left_over = from_below(total, 1);
    if (ends_ != 0 && lane() > 0) totals[rank] = Op::combine(left_over, totals[rank]);
    if (lane() == warp_size - 1) shared().tails[warp()] = total;
  }

  // But for the total of the stretch's first run, which may have begun before it.
  void store(u64 place) const {
    constexpr u32 together = sizeof(Accumulator) <= 8 ? 4 : 1;
    const u32 count =
        lesser<u32>(shared().ends[warp()].count, left_of(arguments_.tiling.outputs, place));
    if (void* unique = arguments_.keys.unique)
      keys_.copy(first_, shared().spots[warp()], count, unique, place);
#pragma unroll 1
    for (u32 run = lane(); run < count; run += together * warp_size) {
      Accumulator totals[together];
#pragma unroll
      for (u32 i = 0; i < together; ++i)
        totals[i] = shared().totals[warp()][lesser(run + i * warp_size, count - 1)];
      store_totals<Op>({arguments_, place + run}, warp_size, totals,
                       [&](u32 i) { return run + i > 0 && run + i * warp_size < count; });
    }
  }

  // Thread w joins the run that is open where stretch w starts, and the last one the tile's tail.
  void join_warps(u64 place_of_tile) const {
    auto& ends = CrossBlock<Op, block_size>(arguments_).own();
    const u64 room = arguments_.tiling.outputs;
    const u32 own = thread_index();
    if (own == 0)
      ends.continued = block_index() > 0 && place_of_tile < room ? i64(place_of_tile) : -1;
    if (own < warps && shared().ends[own].count == 0) return;

    Chain<Op> chain;
    if (own < warps) chain.add(shared().totals[own][0]);
    bool is_open = true;
#pragma unroll 1
    for (u32 w = own; w > 0 && is_open; --w) {
      chain.add(shared().tails[w - 1]);
      is_open = shared().ends[w - 1].count == 0;
    }
    const u64 place = place_of_tile + ends_before(own).count;
    if (is_open && block_index() > 0) {
      ends.head = chain.total();
    } else if (own == warps) {
      ends.tail = chain.total();
    } else if (place < room) {
      store_total<Op>({arguments_, place}, chain.total());
    }
  }

  const KeyArguments& arguments_;
  KeyArray keys_;
  u64 first_;   // of the warp's stretch
  u32 ends_;    // a bit for each of this thread's elements with which a run ends
  u32 enders_;  // a bit for each thread of the warp that has any
};

}  // namespace redux::kernel
