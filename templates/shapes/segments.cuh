// Strategy `segments`. Each block takes an equal share of the work: whole segments, and a piece of
// a long one at either end. Where they are spread evenly, it just takes as many as the others.
#pragma once

#include "templates/shapes/cross_block.cuh"
#include "templates/shapes/index.cuh"
#include "templates/shapes/scan.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
class Segments {
 public:
  static void run(const TiledArguments& arguments) {
    expect_second_pass(arguments);
    const Tiling& tiling = arguments.tiling;
    const SegmentList list = segments_of<Op>(tiling);
    const CrossBlock<Op, block_size> cross_block(arguments);
    if (thread_index() == block_size - 1 && !tiling.is_simple) prefetch(arguments);
    await_previous_kernel();

    // A few segments of like lengths need no sorting: each goes to a group straight away.
    const Group group{tiling.lane_bits};
    const u64 segment = block_index() * tiling.segments_each + group.index();
    const bool has_segment = group.index() < tiling.segments_each && segment < tiling.outputs;
    Span run[1];
    list.read(segment, 0, has_segment ? 1 : 0, run);
    const bool goes_by_count = tiling.is_simple || list.is_even(search_elements);
    if (goes_by_count) cross_block.leave_none();
    if (goes_by_count && tiling.segments_each <= block_size &&
        !sync_block_any(run[0].length > tiling.longest_unsorted)) {
      const Accumulator total = reduce_run<Op, Tuning>(arguments, group, run[0], 0);
      if (has_segment && group.lane() == 0) store_total<Op>({arguments, segment}, total);
      return;
    }

    Stage stage(arguments);
    const auto& [from, to] = list.cuts_around(block_index(), arguments.blocks, goes_by_count);
    stage.reduce(from.segment + 1, to.segment + (to.is_inside() ? 0 : 1));
    if (goes_by_count) return;
    reduce_pieces(arguments, from, to, cross_block.own());
    cross_block.end_first_pass();
  }

  static void second_pass(const TiledArguments& arguments) {
    CrossBlock<Op, block_size>(arguments).second_pass();
  }

 private:
  using Accumulator = typename Op::Accumulator;
  using Stage = If<Tuning::segment_stage == SegmentStage::scan, Scan<Op, Tuning>, Sort<Op, Tuning>>;

  static constexpr u32 block_size = Tuning::block_size;
  static constexpr u32 batch_elements =
      block_size * Tuning::unroll * 16 / width_of<typename Op::Element>;
  static constexpr u32 search_elements =
      2 * batch_elements;  // that a block loads in a search's time

  // Were the segments all alike, this block's work would start about here. Between them, the blocks
  // bring in the offsets that all the searches need, unless those are very many.
  static void prefetch(const TiledArguments& arguments) {
    const Tiling& tiling = arguments.tiling;
    const u64 segments = (tiling.outputs / arguments.blocks + 32) / 32 * 32;
    if (const u64 first = block_index() * segments; first < tiling.outputs) {
      segments_of<Op>(tiling).prefetch(first,
                                       lesser<u64>(lesser(segments, tiling.outputs - first), 1024));
    }
    if (tiling.prefetch_tiles < 2) return;
    const u64 share = tiling.length / arguments.blocks;
    prefetch_input<Op>(arguments, {block_index() * share, lesser<u64>(share, batch_elements)});
  }

  static void reduce_pieces(const TiledArguments& arguments, const Cut& from, const Cut& to,
                            CutEnds<Accumulator>& ends) {
    if (thread_index() == 0) ends.continued = from.is_inside() ? from.segment : -1;
    for_each_piece(from, to, [&](bool is_head, Span piece, u64 first_index) {
      const Accumulator total =
          reduce_run<Op, Tuning>(arguments, Group{bit_width(block_size - 1)}, piece, first_index);
      if (thread_index() == 0) (is_head ? ends.head : ends.tail) = total;
    });
  }
};

}  // namespace redux::kernel
