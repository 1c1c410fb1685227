// Segment stage `scan`, for short segments of uneven lengths. The threads share a round's elements
// equally, wherever the segments fall, so none waits for another's longer segment:
//
//   1. Each segment marks its last element.
//   2. Each thread folds 16 neighbouring elements. At a mark, it puts the total by for that segment
//      and starts afresh. A scan through the warp joins what is left over.
//   3. Each segment adds what the threads before left over, and is stored.
//
// It takes segments that follow on from each other, and leaves any others to Sort.
#pragma once

#include "templates/shapes/sort.cuh"

namespace redux::kernel {

// The operator as the scan uses it. `at` and `start` are places in the round, and combine() gets
// the earlier total first.
template <class Op>
struct StepperOf : Op {
  using Accumulator = typename Op::Accumulator;

  static Accumulator step(Accumulator total, bool is_first, auto element, i32 /*at*/) {
    return Op::fold(is_first ? Op::identity() : total, element, 0);
  }
  static Accumulator counting_from(i32 /*start*/, Accumulator total) { return total; }
};

template <class Op>
requires requires { typename Op::Stepper; }
struct StepperOf<Op> : Op::Stepper {};

template <class Op, class Tuning>
class Scan {
 public:
  // A barrier must come between this and reduce().
  explicit Scan(const TiledArguments& arguments)
      : arguments_(arguments), list_(segments_of<Op>(arguments.tiling)), sort_(arguments) {
    own_marks() = {};
    if (thread_index() == 0) shared().fitted = 0;
  }

  void reduce(u64 first, u64 end) {
#pragma unroll 1
    while (first < end) {
      const Span lead = list_[first];
      if (lead.length > round_elements - Loaded::lanes) {
        reduce_long(first++, lead);
        continue;
      }
      const i32 count = lesser(left_of(end, first), reach_);
      const i32 taken = reduce_round(first, count, lead.start);
      if (taken == 0) sort_.reduce(first, first + count);
      first += taken == 0 ? count : taken;
    }
  }

 private:
  using Element = typename Op::Element;
  using Loaded = Vector<Element, 16>;
  using Stepper = StepperOf<Op>;
  using Total = typename Stepper::Accumulator;

  // An f32 element is rounded 15 times in its thread, 5 in the warp, and once for each of at most 8
  // warps, which is within the bound of sum.cuh.
  static constexpr u32 steps = 16;
  static constexpr u32 block_size = Tuning::block_size;
  static constexpr u32 round_elements = steps * block_size;
  static constexpr i32 together = 4;  // a thread's segments, which lie a warp's width apart
  static constexpr i32 warp_segments = together * warp_size;
  static constexpr i32 round_segments = together * block_size;

  using Marks = Vector<u16, steps * sizeof(u16)>;

  struct Shared {
    // Where a segment ends, the offset of its last piece in bytes, and elsewhere 0.
    alignas(16) u16 marks[round_elements];
    // What the thread that ends a segment has folded of it. The first is not used, and the last is
    // for what came before the round.
    Total last_pieces[round_segments + 2];
    // From the last mark, or else the start of the warp, to the end of each thread.
    Total leftovers[block_size];
    u32 fitted;  // segments, over all the rounds
  };

  // Of a segment, as places in the round. One that goes on past the round has a later end than it.
  struct Bounds {
    u32 begin = round_elements + 1;
    u32 end = round_elements + 1;

    bool fits() const { return end <= round_elements; }
    bool has_elements() const { return both(fits(), begin < end); }
  };

  using Vectors = Loaded[steps / Loaded::lanes];
  using EachBounds = Bounds[together];

  static Shared& shared() { return block_shared<Shared>(); }
  static Marks& own_marks() { return reinterpret_cast<Marks*>(shared().marks)[thread_index()]; }
  static u16 mark_for(u32 place) { return u16((place + 1) * sizeof(Total)); }
  static Total& last_piece(u32 mark) {
    return *reinterpret_cast<Total*>(reinterpret_cast<u8*>(shared().last_pieces) + mark);
  }

  i32 own_place(i32 s) const { return first_place_ + s * i32{warp_size}; }
  bool warp_has_any_of(i32 count) const { return (first_place_ & -warp_segments) < count; }

  // Gives how many of the segments it has reduced.
  i32 reduce_round(u64 first, i32 count, u64 begin) {
    const Element* input = input_of<Op>(arguments_).at[0];
    const u32 skipped = reinterpret_cast<u64>(input + begin) % Loaded::bytes / sizeof(Element);
    const u64 start = begin - skipped;
    if (!list_.has_one_array() || skipped > begin || start + round_elements > list_.highest()) {
      return 0;
    }

    Vectors vectors;
    const auto* from = reinterpret_cast<const Loaded*>(input + start + thread_index() * steps);
#pragma unroll
    for (Loaded& vector : vectors) vector = load_vector_if<LoadHint::plain>(true, from++);

    EachBounds bounds;
    const bool has_segments = warp_has_any_of(count);
    const bool rise = !has_segments || read_bounds(first, count, start, bounds);
    if (sync_block_any(!rise || (thread_index() == 0 && bounds[0].begin != skipped))) return 0;
    if (thread_index() == 0 && skipped > 0) shared().marks[skipped - 1] = mark_for(round_segments);
    if (has_segments) mark(bounds);
    sync_block();

    const auto taken = i32(shared().fitted - fitted_);
    fitted_ += taken;
    reach_ = lesser(round_segments, (greater(2 * taken, reach_ / 2) | (warp_segments - 1)) + 1);
    if (thread_index() == block_size - 1) prefetch_after(first + count, start);
    fold(vectors);
    sync_block();
    if (warp_has_any_of(taken)) store(first, bounds);
    return taken;
  }

  void reduce_long(u64 segment, Span run) const {
    const auto total = reduce_run<Op, Tuning>(arguments_, Group{bit_width(block_size - 1)}, run, 0);
    if (thread_index() == 0) store_total<Op>({arguments_, segment}, total);
  }

  void prefetch_after(u64 segment, u64 start) const {
    const Tiling& tiling = arguments_.tiling;
    list_.prefetch(segment, lesser<u64>(reach_, tiling.outputs - segment));
    if (tiling.prefetch_tiles == 0) return;
    const u64 ahead = lesser(start + u64{tiling.prefetch_tiles} * round_elements, tiling.length);
    prefetch_input<Op>(arguments_, {ahead, lesser<u64>(round_elements, tiling.length - ahead)});
  }

  // False if the offsets fall anywhere. One that needs clipping is past the round, as if unsigned.
  bool read_bounds(u64 first, i32 count, u64 start, EachBounds& bounds) const {
    bool rise = true;
    const i32 left = count - own_place(0);
    list_.template visit<together>(
        first + own_place(0), warp_size, left, [&](i32 s, auto begin, auto end) {
          using Word = decltype(begin);
          const auto place = [&](Word offset) {
            return u32(lesser<Word>(offset - Word(start), round_elements + 1));
          };
          if (s * i32{warp_size} < left) bounds[s] = {place(begin), place(end)};
          rise = both(rise, begin <= end);
        });
    return rise;
  }

  void mark(const EachBounds& bounds) const {
    u32 fitting = 0;
#pragma unroll
    for (i32 s = 0; s < together; ++s) {
      if (bounds[s].has_elements()) shared().marks[bounds[s].end - 1] = mark_for(own_place(s));
      fitting += bounds[s].fits() ? 1 : 0;
    }
    fitting = warp_add(fitting);
    if (thread_index() % warp_size == 0) add_in_block(&shared().fitted, fitting);
  }

  static void fold(const Vectors& vectors) {
    const Marks marks = own_marks();
    own_marks() = {};
    Total total = Stepper::identity();
    u32 mark = 1;
#pragma unroll
    for (u32 i = 0; i < steps; ++i) {
      total = Stepper::step(total, mark != 0, vectors[i / Loaded::lanes][i % Loaded::lanes],
                            i32(thread_index() * steps + i));
      mark = marks.word[i / 2] >> i % 2 * 16 & 0xffff;
      if (mark != 0) last_piece(mark) = total;
    }
    if (mark != 0) total = Stepper::identity();

    u32 any_mark = 0;
#pragma unroll
    for (const u32 word : marks.word) any_mark |= word;
    const u32 lane = thread_index() % warp_size;
    const u32 unmarked = lane + 1 - bit_width((warp_ballot(any_mark != 0) | 1) & ~(~1U << lane));
#pragma unroll
    for (u32 apart = 1; apart < warp_size; apart *= 2) {
      const Total earlier = shuffle_words(total, [&](u32 word) { return shuffle_up(word, apart); });
      if (apart <= unmarked) total = Stepper::combine(earlier, total);
    }
    shared().leftovers[thread_index()] = total;
  }

  Total total_of(i32 place, Bounds bounds) const {
    if (!bounds.has_elements()) return Stepper::identity();
    Total total = last_piece(mark_for(place));
#pragma unroll 1
    for (u32 thread = (bounds.end - 1) / steps; thread * steps > bounds.begin;
         thread = (thread - 1) / warp_size * warp_size) {
      total = Stepper::combine(shared().leftovers[thread - 1], total);
    }
    return Stepper::counting_from(i32(bounds.begin), total);
  }

  void store(u64 first, const EachBounds& bounds) const {
    Total totals[together];
#pragma unroll
    for (i32 s = 0; s < together; ++s) totals[s] = total_of(own_place(s), bounds[s]);
    store_totals<Stepper>({arguments_, first + own_place(0)}, warp_size, totals,
                          [&](i32 s) { return bounds[s].fits(); });
  }

  const TiledArguments& arguments_;
  SegmentList list_;
  Sort<Op, Tuning> sort_;
  i32 first_place_ =
      compute_now(i32(thread_index() / warp_size * warp_segments + thread_index() % warp_size));
  i32 reach_ = round_segments;  // how many segments the next round looks at
  u32 fitted_ = 0;
};

}  // namespace redux::kernel
