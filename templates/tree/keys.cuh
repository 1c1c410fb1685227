// Turns keys into offsets, for a strategy that must know where a run starts before it reads it. It
// also writes the keys of the runs, and their count.
#pragma once

#include "templates/shapes/key_array.cuh"
#include "templates/shapes/look_back.cuh"

namespace redux::kernel {

template <u32 block_size>
inline void cut_by_key(const KeyArguments& arguments) {
  constexpr u32 tile = block_size * keys_per_thread;
  const Tiling& tiling = arguments.tiling;
  const KeyArray keys(tiling);
  const u64 first = u64{block_index()} * tile + thread_index() * keys_per_thread;
  await_previous_kernel();
  u32 ends = keys.ends_from<keys_per_thread>(first);

  auto& of_warps = block_shared<SharedArray<u16, block_size / warp_size>>().at;
  u32 rank = sum_up_to_lane(count_bits(ends));
  if (thread_index() % warp_size == warp_size - 1) of_warps[thread_index() / warp_size] = u16(rank);
  rank -= count_bits(ends);
  sync_block();
  u32 count = 0;
#pragma unroll
  for (u32 warp = 0; warp < block_size / warp_size; ++warp) {
    if (warp == thread_index() / warp_size) rank += count;
    count += of_warps[warp];
  }
  const u64 before = LookBack<RunCounts, block_size>(arguments.keys.notes, count)
                         .amount_before([&](u32 block) -> u64 {
                           return keys.ends_in(u64{block} * tile, tile).count;
                         });

  auto* const runs = static_cast<u64*>(arguments.partials);
  u64* const offsets = runs + 1;
#pragma unroll 1
  for (u64 run = before + rank; ends != 0 && run < tiling.outputs; ++run, ends &= ends - 1) {
    const u64 end = first + bit_width(ends & -ends);
    offsets[run + 1] = end;
    if (arguments.keys.unique) keys.copy_one(end - 1, arguments.keys.unique, run);
  }
  if (thread_index() > 0 || u64{block_index() + 1} * tile < tiling.length) return;
  *runs = lesser(before + count, tiling.outputs);
  offsets[0] = 0;
  store_count(arguments.keys, before + count);
}

// By a second pass.
template <u32 block_size>
inline void clear_notes(const KeyArguments& arguments) {
  const Tiling& tiling = arguments.tiling;
#pragma unroll 1
  for (u64 note = u64{block_index()} * block_size + thread_index();
       note == 0 || note * block_size * keys_per_thread < tiling.length;
       note += u64{tiling.second_blocks} * block_size) {
    arguments.keys.notes[note] = 0;
  }
}

}  // namespace redux::kernel
