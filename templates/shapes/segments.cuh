// Strategy `segments`. Each block takes an equal share of the work: whole segments, and a piece of
// a long one at either end. A second pass joins the pieces. No state is kept between calls.
#pragma once

#include "templates/shapes/parts.cuh"
#include "templates/shapes/rounds.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
class Segments {
 public:
  static void run(const TiledArguments& arguments) {
    if (thread_index() == block_size - 1) prefetch(arguments);
    Rounds<Op, Tuning> rounds(arguments);
    await_previous_kernel();
    Receipt{arguments}.expect_second_pass();
    auto& cuts = block_shared<SharedArray<Cut, 2>>().at;
    if (const u32 warp = thread_index() / warp_size; warp < 2) {
      const Cut cut =
          SegmentList(arguments.tiling).cut_before(block_index() + warp, arguments.blocks);
      if (thread_index() % warp_size == 0) cuts[warp] = cut;
    }
    sync_block();
    const auto& [from, to] = cuts;
    if (thread_index() == 0 && !arguments.tiling.is_simple) {
      seam_of(arguments, block_index()).continued = from.is_inside() ? from.segment : -1;
    }
    rounds.reduce(from.segment + 1, to.segment + (to.is_inside() ? 0 : 1));
    reduce_pieces(arguments, from, to);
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
  using Accumulator = typename Op::Accumulator;

  static constexpr u32 block_size = Tuning::block_size;

  // Were the segments all alike, this block's work would start about here. Between them, the blocks
  // bring in the offsets that all the searches need, unless those are very many.
  static void prefetch(const TiledArguments& arguments) {
    constexpr u32 batch_elements = Tuning::unroll * 16 / sizeof(typename Op::Element);
    const Tiling& tiling = arguments.tiling;
    const u64 segments = (tiling.outputs / arguments.blocks + 32) / 32 * 32;
    if (const u64 first = block_index() * segments; first < tiling.outputs) {
      SegmentList(tiling).prefetch(first,
                                   lesser<u64>(lesser(segments, tiling.outputs - first), 1024));
    }
    if (tiling.prefetch_tiles < 2) return;
    const u64 share = tiling.length / arguments.blocks;
    Inputs<Op>(arguments).prefetch(
        {block_index() * share, lesser<u64>(share, batch_elements * block_size)});
  }

  static void reduce_pieces(const TiledArguments& arguments, const Cut& from, const Cut& to) {
    const bool is_one_piece = to.is_inside() && to.segment == from.segment;
#pragma unroll 1
    for (int side = 0; side < 2; ++side) {
      const bool is_head = side == 0;
      const Cut& cut = is_head ? from : to;
      if (!cut.is_inside() || (!is_head && is_one_piece)) continue;
      const u64 start = is_head ? from.position : to.whole.start;
      const u64 end = is_head && !is_one_piece ? from.whole.end() : to.position;
      const Accumulator total =
          reduce_run<Op, Tuning>(arguments, Group{bit_width(block_size - 1)}, {start, end - start},
                                 start - cut.whole.start);
      Seam<Accumulator>& seam = seam_of(arguments, block_index());
      if (thread_index() == 0) (is_head ? seam.head : seam.tail) = total;
    }
  }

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
};

}  // namespace redux::kernel
