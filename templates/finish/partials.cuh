// The order in which the blocks' partials are combined. `multipass`, `ticket` and `mailbox` all
// keep to it, so a captured call can take `multipass` in place of another and give the same bits.
#pragma once

#include "templates/block.cuh"
#include "templates/fold.cuh"

namespace redux::kernel {

// Thread t chains partials t, t + block size, and so on; the block stage then combines the chains.
// It fetches several at a time, since each fetch is a trip to L2.
template <class Op, class Tuning, class Source>
inline typename Op::Accumulator chain_partials(u32 count, Source source) {
  constexpr u32 depth = 4;
  Chain<Op> chain;
#pragma unroll 1
  for (u32 first = thread_index(); first < count; first += depth * Tuning::block_size) {
    const auto each = [&](auto action) {
#pragma unroll
      for (u32 i = 0; i < depth; ++i) {
        const u32 block = first + i * Tuning::block_size;
        if (block < count) action(i, block);
      }
    };
    typename Source::Fetched fetched[depth] = {};
    bool ready = false;
    while (!ready) {
      ready = true;
      each([&](u32 i, u32 block) { fetched[i] = source.fetch(block); });
      each([&](u32 i, u32) { ready &= source.is_ready(fetched[i]); });
    }
    each([&](u32 i, u32 block) { chain.add(source.take(fetched[i], block)); });
  }
  return chain.total();
}

// Partials in a plain array, all written before the first is read.
template <class Accumulator>
struct PlainPartials {
  using Fetched = Accumulator;
  void* memory;

  void put(u32 block, Accumulator value) const { static_cast<Accumulator*>(memory)[block] = value; }
  Fetched fetch(u32 block) const { return static_cast<const Accumulator*>(memory)[block]; }
  bool is_ready(const Fetched&) const { return true; }
  Accumulator take(const Fetched& fetched, u32) const { return fetched; }
};

}  // namespace redux::kernel
