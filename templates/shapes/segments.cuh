// Strategy `segments`. A block takes its segments a round at a time. It gives each to a group of
// threads that suits their mean length, and passes those that are far longer on to larger groups.
// A second pass joins the segments that were cut between blocks. No state is kept between calls.
#pragma once

#include "templates/shapes/offsets.cuh"
#include "templates/shapes/parts.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
class Segments {
 public:
  static void run(const TiledArguments& arguments) {
    // Were the segments all alike, this block's work would start about here.
    if (arguments.tiling.prefetch_tiles > 1 && thread_index() == 0) {
      const u64 share = arguments.tiling.length / arguments.blocks;
      Inputs<Op>(arguments).prefetch(
          {block_index() * share, lesser<u64>(share, batch_elements * block_size)});
    }
    await_previous_kernel();
    Receipt{arguments}.expect_second_pass();
    Shared& shared = block_shared<Shared>();
    if (const u32 warp = thread_index() / warp_size; warp < 2) {
      const Cut cut = List(arguments.tiling).cut_before(block_index() + warp, arguments.blocks);
      if (thread_index() % warp_size == 0) shared.cuts[warp] = cut;
    }
    sync_block();
    const Cut from = shared.cuts[0];
    const bool is_continued =
        from.segment >= 0 && from.position < end_of(List(arguments.tiling)[from.segment]);
    if (thread_index() == 0 && arguments.blocks > 1) {
      seam_of(arguments, block_index()).continued = is_continued ? from.segment : -1;
    }
    const i64 end = shared.cuts[1].segment + 1;
#pragma unroll 1
    for (i64 first = from.segment + (is_continued ? 0 : 1); first < end; first += round_size) {
      Round(arguments, first, u32(lesser<i64>(end - first, round_size))).reduce();
    }
  }

  // A warp for each block that left a segment to the next.
  static void second_pass(const TiledArguments& arguments) {
    await_previous_kernel();
    const u32 block = (block_index() * block_size + thread_index()) / warp_size;
    if (block + 1 < arguments.blocks) {
      const i64 segment = seam_of(arguments, block + 1).continued;
      if (segment != seam_of(arguments, block).continued && segment >= 0)
        join(arguments, block, segment);
    }
    Receipt{arguments}.end_second_pass();
  }

 private:
  using Element = typename Op::Element;
  using Accumulator = typename Op::Accumulator;
  using List = SegmentList<Element>;

  static constexpr u32 block_size = Tuning::block_size;
  static constexpr u32 round_size = 8 * block_size;
  static constexpr u32 batch_elements = Tuning::unroll * 16 / sizeof(Element);

  struct Shared {
    Cut cuts[2];
    u32 passed_on;
    u16 lists[2][round_size];  // of segments within the round; the tiers take turns to fill them
  };

  static u64 end_of(Span span) { return span.start + span.length; }

  static Seam<Accumulator>& seam_of(const Arguments& arguments, u32 block) {
    return static_cast<Seam<Accumulator>*>(arguments.partials)[block];
  }

  static void join(const TiledArguments& arguments, u32 block, i64 segment) {
    constexpr u32 depth = sizeof(Accumulator) <= 16 ? 8 : 2;
    const u32 lane = thread_index() % warp_size;
    Chain<Op> chain;
    if (lane == 0) chain.add(seam_of(arguments, block).tail);
    bool goes_on = true;
#pragma unroll 1
    for (u32 next = block + 1 + lane; warp_all(goes_on); next += depth * warp_size) {
      Accumulator heads[depth];
#pragma unroll
      for (u32 i = 0; i < depth; ++i) {
        const u32 at = next + i * warp_size;
        goes_on = at < arguments.blocks && seam_of(arguments, at).continued == segment;
        heads[i] = goes_on ? seam_of(arguments, at).head : Op::identity();
      }
      chain.add(combine_pairwise<Op, depth>(heads));
    }
    const Accumulator total = reduce_warp<Op>(chain.total());
    if (lane == 0) store_total<Op>({arguments, u64(segment)}, total);
  }

  class Round {
   public:
    Round(const TiledArguments& arguments, i64 first, u32 count)
        : arguments_(arguments), list_(arguments.tiling), first_(first), count_(count) {}

    // The order of a list varies from run to run, but a segment's group size, and so its bits, do
    // not.
    void reduce() const {
      Shared& shared = block_shared<Shared>();
      const u64 elements = prefetch();
      const bool are_tiny = elements <= 10 * count_;
      Group group = first_group(elements);
      const u16* list = nullptr;
#pragma unroll 1
      for (u32 count = count_, tier = 0;; ++tier) {
        if (thread_index() == 0) shared.passed_on = 0;
        sync_block();
        if (tier == 0 && are_tiny) {
          reduce_tiny(shared.lists[0]);
        } else {
          reduce_tier(group, list, count, shared.lists[tier % 2]);
        }
        sync_block();
        count = shared.passed_on;
        if (!sync_block_any(count > 0)) return;
        list = shared.lists[tier % 2];
        for (int i = 0; i < 3 && group.lanes() < block_size; ++i) ++group.bits;
      }
    }

   private:
    // What this block has of a segment.
    struct Piece {
      Span span;
      u64 first_index;
      bool is_head;  // the block before has the segment's start
      bool is_tail;  // this one has its start, but not its end
    };

    Piece piece(u32 which) const {
      const auto& [from, to] = block_shared<Shared>().cuts;
      const i64 segment = first_ + which;
      const Span whole = list_[segment];
      if (which != 0 && which + 1 != count_) return {whole, 0, false, false};
      const u64 start = segment == from.segment ? from.position : whole.start;
      const u64 end = segment == to.segment ? lesser(to.position, end_of(whole)) : end_of(whole);
      return {
          {start, end - start}, start - whole.start, segment == from.segment, end < end_of(whole)};
    }

    // Returns how many elements the round spans.
    u64 prefetch() const {
      const u64 start = piece(0).span.start;
      const Span all{start, greater(end_of(piece(count_ - 1).span), start) - start};
      if (arguments_.tiling.prefetch_tiles > 0 && thread_index() == 0) {
        list_.prefetch(first_, count_);
        Inputs<Op>(arguments_).prefetch(all);
      }
      return all.length;
    }

    // Enough threads to load a segment of the mean length at once, and to keep the block busy.
    Group first_group(u64 elements) const {
      Group group{0};
      const u64 most = u64{count_} * batch_elements * 3 / 2;
      while (group.lanes() < block_size && elements > most << group.bits &&
             (group.lanes() < warp_size || count_ << group.bits < block_size)) {
        ++group.bits;
      }
      return group;
    }

    static void pass_on(u32 which, u16* next_list) {
      next_list[add_in_block(&block_shared<Shared>().passed_on, 1)] = u16(which);
    }

    // Each thread takes a few segments at once, element by element. None of them is cut.
    void reduce_tiny(u16* next_list) const {
      constexpr int together = sizeof(Accumulator) <= 16 ? lesser(Tuning::unroll, 4) : 1;
      using Piece = Few<Element, 4>;
      const Inputs<Op> inputs(arguments_);
#pragma unroll 1
      for (u32 which = thread_index(); which < count_; which += together * block_size) {
        Span spans[together];
        list_.read(first_ + which, block_size, count_ - which, spans);
        i32 lengths[together];
        i32 most = 0;
        Accumulator totals[together];
#pragma unroll
        for (int s = 0; s < together; ++s) {
          lengths[s] = spans[s].length < shortest_cut ? i32(spans[s].length) : -1;
          most = greater(most, lengths[s]);
          totals[s] = Op::identity();
        }
#pragma unroll 1
        for (i32 at = 0; at < most; at += Piece::count) {
          ForInputs<Piece> pieces[together];
#pragma unroll
          for (int s = 0; s < together; ++s) {
            pieces[s] = inputs.each([&](const Element* input) {
              return load_few<Piece::count>(input + spans[s].start + at, lengths[s] - at, at, 1);
            });
          }
          if (!all_loads_are_issued(arguments_)) continue;
#pragma unroll
          for (int s = 0; s < together; ++s) {
            const Accumulator total = inputs.fold(pieces[s].first, pieces[s].second);
            if (at < lengths[s]) totals[s] = at == 0 ? total : Op::combine(totals[s], total);
          }
        }
#pragma unroll
        for (int s = 0; s < together; ++s) {
          const u32 mine = which + s * block_size;
          if (mine >= count_) break;
          lengths[s] < 0 ? pass_on(mine, next_list)
                         : store_total<Op>({arguments_, u64(first_ + mine)}, totals[s]);
        }
      }
    }

    void reduce_tier(Group group, const u16* list, u32 count, u16* next_list) const {
      const u64 longest = group.lanes() == block_size
                              ? ~u64{0}
                              : (group.lanes() < warp_size ? 3 : 16) * batch_elements << group.bits;
#pragma unroll 1
      for (u32 done = 0; done < count; done += block_size >> group.bits) {
        const u32 slot = done + group.index();
        const bool is_there = slot < count;
        const u32 which = is_there && list ? list[slot] : slot;
        const Piece taken = is_there ? piece(which) : Piece{};
        const bool fits = taken.span.length <= longest;
        const auto total = reduce_run<Op, Tuning>(arguments_, group, fits ? taken.span : Span{},
                                                  taken.first_index);
        if (!is_there || group.lane() != 0) continue;
        if (!fits) {
          pass_on(which, next_list);
        } else if (taken.is_head || taken.is_tail) {
          Seam<Accumulator>& seam = seam_of(arguments_, block_index());
          (taken.is_head ? seam.head : seam.tail) = total;
        } else {
          store_total<Op>({arguments_, u64(first_ + which)}, total);
        }
      }
    }

    const TiledArguments& arguments_;
    List list_;
    i64 first_;
    u32 count_;
  };
};

}  // namespace redux::kernel
