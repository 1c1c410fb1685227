// Stage 3: combines the accumulators of a block's threads, in a fixed order.
#pragma once

#include "templates/core/combine.cuh"
#include "templates/core/intrinsics.cuh"

namespace redux::kernel {

inline constexpr u32 warp_size = 32;

template <class T>
inline T shuffle_words(T value, auto shuffle) {
  auto words = bit_cast<Words<T>>(value);
#pragma unroll
  for (u32& word : words.word) word = shuffle(word);
  return bit_cast<T>(words);
}

template <class T>
inline T shuffle_value_xor(T value, int mask) {
  return shuffle_words(value, [&](u32 word) { return shuffle_xor(word, mask); });
}

// Lane 0 gets the warp's total.
template <class Op>
inline typename Op::Accumulator reduce_warp(typename Op::Accumulator value) {
  if constexpr (requires { Op::reduce_warp(value); }) {
    return Op::reduce_warp(value);
  } else {
#pragma unroll
    for (int mask = warp_size / 2; mask > 0; mask /= 2) {
      value = Op::combine(value, shuffle_value_xor(value, mask));
    }
    return value;
  }
}

// The hardware adds 32-bit words, so this goes in three pieces that leave room for the carries.
inline u64 warp_add_long(u64 value) {
  constexpr u32 piece = (1U << 24) - 1;
  return u64{warp_add(u32(value) & piece)} + (u64{warp_add(u32(value >> 24) & piece)} << 24) +
         (u64{warp_add(u32(value >> 48))} << 48);
}

// The sum of the words of this lane and those before it.
inline u32 sum_up_to_lane(u32 word) {
#pragma unroll
  for (u32 apart = 1; apart < warp_size; apart *= 2) {
    const u32 earlier = shuffle_up(word, apart);
    if (apart <= thread_index() % warp_size) word += earlier;
  }
  return word;
}

template <class T, u32 count>
struct alignas(greater<u64>(alignof(T), 16)) SharedArray {
  T at[count];
};

template <class Op, u32 warps>
inline typename Op::Accumulator reduce_by_shuffles(typename Op::Accumulator value) {
  using Accumulator = typename Op::Accumulator;
  auto& totals = block_shared<SharedArray<Accumulator, warps>>().at;
  const u32 thread = thread_index();
  value = reduce_warp<Op>(value);
  if (thread % warp_size == 0) totals[thread / warp_size] = value;
  sync_block();
  if (thread >= warp_size) return value;

  // A few wide reads by one thread are quicker than five more dependent shuffles.
  if constexpr (sizeof totals <= 64) {
    return combine_pairwise<Op, warps>(totals);
  } else {
    return reduce_warp<Op>(thread < warps ? totals[thread] : Op::identity());
  }
}

template <class Op, u32 threads>
inline typename Op::Accumulator reduce_by_tree(typename Op::Accumulator value) {
  auto& values = block_shared<SharedArray<typename Op::Accumulator, threads>>().at;
  const u32 thread = thread_index();
#pragma unroll
  for (u32 live = threads; live > 1; live = (live + 1) / 2) {
    // Each slot is written once, by the thread that then drops out, so one barrier a level does.
    const u32 kept = (live + 1) / 2;
    if (thread >= kept && thread < live) values[thread] = value;
    sync_block();
    if (thread + kept < live) value = Op::combine(value, values[thread + kept]);
  }
  return value;
}

// Each group of 2^bits neighbouring threads combines its values, and its first thread gets the
// total. Every thread of the block must call it, with the same `bits`.
template <class Op, u32 block_size>
inline typename Op::Accumulator reduce_groups(typename Op::Accumulator value, u32 bits) {
  const u32 lanes = 1 << bits;
  if (lanes < warp_size) {
#pragma unroll 1
    for (u32 mask = lanes / 2; mask > 0; mask /= 2) {
      value = Op::combine(value, shuffle_value_xor(value, int(mask)));
    }
    return value;
  }
  value = reduce_warp<Op>(value);
  if (lanes == warp_size) return value;

  auto& totals = block_shared<SharedArray<typename Op::Accumulator, block_size / warp_size>>().at;
  const u32 warp = thread_index() / warp_size;
  const u32 lane = thread_index() & (lanes - 1);
  sync_block();  // the call before may still be reading them
  if (lane % warp_size == 0) totals[warp] = value;
  sync_block();
  if (lane >= warp_size) return value;
  return reduce_warp<Op>(lane < lanes / warp_size ? totals[warp + lane] : Op::identity());
}

// Thread 0 gets the block's total. A second call needs a barrier before it.
template <class Op, class Tuning>
inline typename Op::Accumulator reduce_block(typename Op::Accumulator value) {
  if constexpr (Tuning::block_stage == BlockStage::tree) {
    return reduce_by_tree<Op, Tuning::block_size>(value);
  } else {
    return reduce_by_shuffles<Op, Tuning::block_size / warp_size>(value);
  }
}

}  // namespace redux::kernel
