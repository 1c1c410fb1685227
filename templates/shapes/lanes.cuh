// Combines the accumulators of threads that are not neighbours.
#pragma once

#include "templates/core/arguments.cuh"
#include "templates/core/block.cuh"

namespace redux::kernel {

// Whether `count` partials fit in shared memory, beside the little else that a block keeps there.
template <class Accumulator, u32 count>
inline constexpr bool fit_in_shared = sizeof(Accumulator) <= max_partial_bytes &&
                                      sizeof(Accumulator) * count + 4096 <= max_shared_bytes;

// A shuffle across the block, a few words at a time. Every thread must call it.
template <u32 block_size, class T>
inline T exchange_xor(T value, u32 mask) {
  constexpr int most = 8;
  auto& slots = block_shared<SharedArray<u32, most * block_size>>().at;
  auto words = bit_cast<Words<T>>(value);
#pragma unroll
  for (int first = 0; first < words.count; first += most) {
    const int end = lesser(first + most, words.count);
    sync_block();  // the words before may still be read
#pragma unroll
    for (int w = first; w < end; ++w) slots[w % most * block_size + thread_index()] = words.word[w];
    sync_block();
#pragma unroll
    for (int w = first; w < end; ++w) {
      words.word[w] = slots[w % most * block_size + (thread_index() ^ mask)];
    }
  }
  return bit_cast<T>(words);
}

// Combines the values of the threads whose indices differ only in the bits of `lane_mask`. The
// first of them gets the total. Every thread must call it.
template <class Op, u32 block_size>
inline typename Op::Accumulator reduce_lanes(typename Op::Accumulator value, u32 lane_mask) {
  const u32 thread = thread_index();
  if constexpr (!fit_in_shared<typename Op::Accumulator, block_size>) {
#pragma unroll 1
    for (u32 bit = block_size / 2; bit >= warp_size; bit /= 2) {
      if (lane_mask & bit) value = Op::combine(value, exchange_xor<block_size>(value, bit));
    }
  } else if (lane_mask >= warp_size) {
    auto& values = block_shared<SharedArray<typename Op::Accumulator, block_size>>().at;
    sync_block();  // the call before may still be reading them
    // Each slot is written once, by the thread that then drops out, so one barrier a level does.
    bool is_in = true;
#pragma unroll 1
    for (u32 bit = block_size / 2; bit >= warp_size; bit /= 2) {
      if ((lane_mask & bit) == 0) continue;
      if (is_in && (thread & bit) != 0) values[thread] = value;
      is_in = is_in && (thread & bit) == 0;
      sync_block();
      if (is_in) value = Op::combine(value, values[thread | bit]);
    }
    if (!is_in) return value;
  }
#pragma unroll 1
  for (u32 bit = warp_size / 2; bit > 0; bit /= 2) {
    if (lane_mask & bit) value = Op::combine(value, shuffle_value_xor(value, int(bit)));
  }
  return value;
}

}  // namespace redux::kernel
