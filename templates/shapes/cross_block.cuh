// Joins the pieces of the segments that span blocks. The last block to arrive does so where the
// call has a workspace and few such segments are likely, and otherwise a second pass. Both give the
// same bits.
#pragma once

#include "templates/shapes/parts.cuh"

namespace redux::kernel {

template <class Op, u32 block_size>
class CrossBlock {
 public:
  using Accumulator = typename Op::Accumulator;

  explicit CrossBlock(const TiledArguments& arguments) : CrossBlock(arguments, arguments.blocks) {}
  // Where only the first `blocks` share the work.
  CrossBlock(const TiledArguments& arguments, u32 blocks)
      : arguments_(arguments), blocks_(blocks) {}

  // Only the block's first thread may write it.
  CutEnds<Accumulator>& own() const { return of(block_index()); }

  // In place of end_first_pass(), where every block knows that no segment is cut.
  void leave_none() const {
    if (thread_index() != 0) return;
    if (has_second_pass()) {
      own().continued = -1;
    } else if (block_index() == 0) {
      leave_receipt(arguments_);
    }
  }

  void end_first_pass() const {
    if (has_second_pass()) return;
    if (!sync_block_any(thread_index() == 0 && arrives_last(arguments_, blocks_))) return;
#pragma unroll 1
    for (u32 first = 0; first < blocks_; first += block_size) {
      join_from(first + thread_index());
    }
    sync_block();
    if (thread_index() == 0) leave_receipt(arguments_);
  }

  // A warp for each block.
  void second_pass() const {
    await_previous_kernel();
    const u32 thread = block_index() * block_size + thread_index();
    join_from(thread % warp_size == 0 ? thread / warp_size : blocks_);
    end_second_pass(arguments_);
  }

 private:
  bool has_second_pass() const { return arguments_.tiling.second_blocks > 0; }

  CutEnds<Accumulator>& of(u32 block) const {
    return static_cast<CutEnds<Accumulator>*>(arguments_.partials)[block];
  }

  i64 continued_by(u32 block) const { return block < blocks_ ? of(block).continued : -1; }

  // Joins the segment that starts in this block, if any. A whole warp must call it.
  void join_from(u32 block) const {
    const i64 segment = continued_by(block + 1);
    const bool starts_here = both(segment >= 0, segment != continued_by(block));
    const bool has_two_pieces = segment != continued_by(block + 2);
    if (starts_here && has_two_pieces) {
      store_total<Op>({arguments_, u64(segment)}, Op::combine(of(block).tail, of(block + 1).head));
    }
#pragma unroll 1
    for (u32 lanes = warp_ballot(starts_here && !has_two_pieces); lanes != 0;) {
      const u32 lane = bit_width(lanes) - 1;
      lanes ^= 1U << lane;
      join_as_warp(shuffle_from(block, lane));
    }
  }

  void join_as_warp(u32 block) const {
    constexpr u32 depth = sizeof(Accumulator) <= 16 ? 8 : 2;
    const u32 lane = thread_index() % warp_size;
    const i64 segment = continued_by(block + 1);
    Chain<Op> chain;
    if (lane == 0) chain.add(of(block).tail);
    bool goes_on = true;
#pragma unroll 1
    for (u32 next = block + 1 + lane; warp_all(goes_on); next += depth * warp_size) {
      Accumulator heads[depth];
#pragma unroll
      for (u32 i = 0; i < depth; ++i) {
        const u32 at = next + i * warp_size;
        goes_on = continued_by(at) == segment;
        heads[i] = goes_on ? of(at).head : Op::identity();
      }
      chain.add(combine_pairwise<Op, depth>(heads));
    }
    const Accumulator total = reduce_warp<Op>(chain.total());
    if (lane == 0) store_total<Op>({arguments_, u64(segment)}, total);
  }

  const TiledArguments& arguments_;
  u32 blocks_;
};

}  // namespace redux::kernel
