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
  u64* memory;

  u64* word(u32 block, int which) const { return memory + u64{block} * words + which; }

  void put(u32 block, Accumulator value) const {
    const auto payload = bit_cast<Words<Accumulator>>(value);
#pragma unroll
    for (int w = 0; w < words; ++w) store_relaxed(word(block, w), full | payload.word[w]);
  }

  // Waits for the partials of those blocks that are below `count`, and clears their slots. The end
  // of the kernel orders the clearing before the next call's posts.
  template <u32 depth>
  void take(const u32 (&blocks)[depth], u32 count, Accumulator (&partials)[depth]) const {
    const auto each = [](auto action) {
#pragma unroll
      for (u32 i = 0; i < depth * words; ++i) action(i / words, i % words);
    };
    Words<Accumulator> payloads[depth];
    u64 mail[depth][words];
    each([&](u32 i, int w) {
      mail[i][w] = blocks[i] < count ? 0 : full | bit_cast<Words<Accumulator>>(partials[i]).word[w];
    });
    // A warp leaves the loop as one: were it split, the shuffles after it would take a slow path.
    for (u32 flags = 0; !warp_all(flags != 0);) {
      each([&](u32 i, int w) {
        if (mail[i][w] < full) mail[i][w] = load_relaxed(word(blocks[i], w));
      });
      flags = 1;
      each([&](u32 i, int w) { flags &= u32(mail[i][w] >> 32); });
    }
    each([&](u32 i, int w) {
      payloads[i].word[w] = u32(mail[i][w]);
      if (blocks[i] < count) store_relaxed(word(blocks[i], w), 0);
    });
#pragma unroll
    for (u32 i = 0; i < depth; ++i) partials[i] = bit_cast<Accumulator>(payloads[i]);
  }
};

template <class Op, class Tuning>
struct Mailbox {
  static void run(const Arguments& arguments) {
    const Slots<typename Op::Accumulator> slots{arguments.state->slots};
    const bool is_collector = block_index() == arguments.blocks;
    typename Op::Accumulator value;
    if (is_collector) {
      touch_outputs(arguments);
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
