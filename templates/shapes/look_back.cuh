// Tells each block what all the blocks before it add up to, within one launch.
//
// A block first posts a note of its own amount, and then one of the whole amount up to and with its
// own. It reads the notes before its own, the nearest first, until it finds a whole one.
#pragma once

#include "templates/core/block.cuh"

namespace redux::kernel {

// `Tally` has an Accumulator of u64 and a combine(), to which 0 makes no difference.
template <class Tally, u32 block_size>
class LookBack {
 public:
  // The notes are one for each block, and start as 0.
  LookBack(u64* notes, u64 own) : notes_(notes), own_(own) { post(own, is_own); }

  // Every thread must call it. work_out(block) gives another block's amount, in case that block is
  // slow to start, so no order of the blocks can leave one waiting for ever.
  u64 amount_before(auto work_out) const {
    auto& of_warps = block_shared<Shared>().of_warps;
    u64 before = 0;
#pragma unroll 1
    for (i64 block = i64{block_index()} - 1 - thread_index();; block -= block_size) {
      const u64 own = of_warp(block < 0 ? is_whole : note_of(u32(block), work_out));
      if (thread_index() % warp_size == 0) of_warps[thread_index() / warp_size] = own;
      sync_block();
#pragma unroll 1
      for (const u64 note : of_warps) {
        before = Tally::combine(before, note >> flag_bits);
        if ((note & is_whole) == 0) continue;
        post(Tally::combine(before, own_), is_whole);
        return before;
      }
      sync_block();
    }
  }

 private:
  static constexpr u64 is_own = 1;
  static constexpr u64 is_whole = 2;
  static constexpr int flag_bits = 2;
  static constexpr int patience = 256;  // reads, which take far longer than a block that runs

  struct Shared {
    u64 of_warps[block_size / warp_size];
  };

  void post(u64 amount, u64 flag) const {
    if (thread_index() == 0) store_relaxed(notes_ + block_index(), amount << flag_bits | flag);
  }

  u64 note_of(u32 block, auto work_out) const {
#pragma unroll 1
    for (int tries = 0; tries < patience; ++tries) {
      if (const u64 note = load_relaxed(notes_ + block); note != 0) return note;
    }
    return work_out(block) << flag_bits | is_own;
  }

  // The warp's notes as one, up to the first that is whole.
  static u64 of_warp(u64 note) {
    const u32 wholes = warp_ballot((note & is_whole) != 0);
    const bool counts = (wholes & ~(~0U << thread_index() % warp_size)) == 0;
    return reduce_warp<Tally>(counts ? note >> flag_bits : 0) << flag_bits |
           (wholes != 0 ? is_whole : is_own);
  }

  u64* notes_;
  u64 own_;
};

}  // namespace redux::kernel
