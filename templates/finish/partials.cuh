// The order in which the blocks' partials are combined. `multipass`, `ticket` and `mailbox` all
// keep to it, so a captured call can take `multipass` in place of another and give the same bits.
#pragma once

#include "templates/core/block.cuh"
#include "templates/source/sweep.cuh"

namespace redux::kernel {

// Thread t chains partials t, t + block size, and so on; the block stage then combines the chains.
// It fetches several at a time, since each fetch is a trip to L2; fewer, if they take many
// registers.
template <class Op, class Tuning, class Source>
inline typename Op::Accumulator chain_partials(u32 count, Source source) {
  constexpr u32 bytes = sizeof(typename Op::Accumulator);
  constexpr u32 depth = bytes <= 8 ? 4 : bytes <= 24 ? 2 : 1;
  Chain<Op> chain;
#pragma unroll 1
  for (u32 base = 0; base < count; base += depth * Tuning::block_size) {
    u32 blocks[depth];
    typename Op::Accumulator partials[depth];
#pragma unroll
    for (u32 i = 0; i < depth; ++i) {
      blocks[i] = base + i * Tuning::block_size + thread_index();
      partials[i] = Op::identity();
    }
    source.take(blocks, count, partials);
    chain.add(combine_pairwise<Op, depth>(partials));
  }
  return chain.total();
}

// Partials in a plain array, all written before the first is read.
template <class Accumulator>
struct PlainPartials {
  Accumulator* memory;

  explicit PlainPartials(const Arguments& arguments)
      : memory(static_cast<Accumulator*>(arguments.partials)) {}

  void put(u32 block, Accumulator value) const { memory[block] = value; }

  // Reads the partials of those blocks that are below `count`.
  template <u32 depth>
  void take(const u32 (&blocks)[depth], u32 count, Accumulator (&partials)[depth]) const {
#pragma unroll
    for (u32 i = 0; i < depth; ++i) {
      if (blocks[i] < count) partials[i] = memory[blocks[i]];
    }
  }
};

}  // namespace redux::kernel
