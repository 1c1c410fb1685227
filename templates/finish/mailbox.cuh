// Stage 4, `mailbox`: each block posts its partial to a slot, and one extra block collects them.
// No fence, no atomic and no second launch stand between the last load and the result.
//
// Only the collector ever waits, and it has the highest index. Blocks start in index order, so the
// ones it waits for are already running, however few SMs there are.
#pragma once

#include "templates/finish/partials.cuh"
#include "templates/finish/result.cuh"

namespace redux::kernel {

// Each 8-byte word of a slot holds 4 bytes of the partial and a flag. A word is written whole and
// vouches only for itself, so relaxed accesses are enough.
template <class Accumulator>
struct Slots {
  static constexpr int words = Words<Accumulator>::count;
  static constexpr u64 full = u64{1} << 32;
  struct Fetched {
    u64 word[words];
  };
  u64* memory;

  void put(u32 block, Accumulator value) const {
    const auto payload = bit_cast<Words<Accumulator>>(value);
#pragma unroll
    for (int i = 0; i < words; ++i) store_relaxed(slot(block) + i, full | payload.word[i]);
  }

  Fetched fetch(u32 block) const {
    Fetched fetched;
#pragma unroll
    for (int i = 0; i < words; ++i) fetched.word[i] = load_relaxed(slot(block) + i);
    return fetched;
  }

  bool is_ready(const Fetched& fetched) const {
    u64 flags = full;
#pragma unroll
    for (const u64 word : fetched.word) flags &= word;
    return flags != 0;
  }

  // Also clears the slot. The end of the kernel orders that before the next call's posts.
  Accumulator take(const Fetched& fetched, u32 block) const {
    Words<Accumulator> payload;
#pragma unroll
    for (int i = 0; i < words; ++i) {
      payload.word[i] = u32(fetched.word[i]);
      store_relaxed(slot(block) + i, 0);
    }
    return bit_cast<Accumulator>(payload);
  }

  u64* slot(u32 block) const { return memory + u64{block} * words; }
};

template <class Op, class Tuning>
struct Mailbox {
  static void run(const Arguments& arguments) {
    const Slots<typename Op::Accumulator> slots{arguments.workspace->state.slots};
    const bool is_collector = block_index() == arguments.blocks;
    typename Op::Accumulator value;
    if (is_collector) {
      await_previous_kernel();
      value = chain_partials<Op, Tuning>(arguments.blocks, slots);
    } else {
      value = fold_input<Op, Tuning>(arguments);
    }
    value = reduce_block<Op, Tuning>(value);
    if (thread_index() != 0) return;
    if (is_collector) {
      store_result<Op>(arguments, value);
    } else {
      slots.put(block_index(), value);
    }
  }
};

}  // namespace redux::kernel
