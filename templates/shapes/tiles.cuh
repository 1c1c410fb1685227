// What the kernels for rows, columns and segments share: their inputs, and their turns at the
// tiles.
#pragma once

#include "templates/core/block.cuh"
#include "templates/core/fold.cuh"
#include "templates/core/store.cuh"
#include "templates/source/matrix.cuh"

namespace redux::kernel {

// A stretch of the input, in elements.
struct Span {
  u64 start;
  u64 length;

  u64 end() const { return start + length; }
};

// This thread's place among the block's groups of 2^bits threads.
struct Group {
  u32 bits;

  u32 lanes() const { return 1 << bits; }
  u32 lane() const { return thread_index() & (lanes() - 1); }
  u32 index() const { return thread_index() >> bits; }
};

// Asks L2 for the whole 16-byte units among these bytes, or among the first of very many.
inline void prefetch_within(const void* start, u64 bytes) {
  const u64 skipped = -reinterpret_cast<u64>(start) % 16;
  if (bytes < skipped + 16) return;
  prefetch_to_l2(static_cast<const u8*>(start) + skipped,
                 u32(lesser<u64>(bytes - skipped, 64 << 10)) / 16 * 16);
}

template <class Op>
inline Cursor<typename Op::Element> input_of(const TiledArguments& arguments) {
  return Cursor<typename Op::Element>::at_start(arguments);
}

template <class Op>
inline void prefetch_input(const TiledArguments& arguments, Span span) {
  (input_of<Op>(arguments) + span.start).for_each_stream([&](int, const void* start, u32 width) {
    prefetch_within(start, span.length * width);
  });
}

// Between them, the blocks that start first ask L2 for the start of the input.
template <class Op>
inline void prefetch_opening(const TiledArguments& arguments) {
  const Tiling& tiling = arguments.tiling;
  if (thread_index() == 0 && block_index() < tiling.lead)
    prefetch_input<Op>(arguments, {u64{block_index()} * tiling.opening, tiling.opening});
}

// Loads the elements that lie `stride` apart, within `left` of the first.
template <int count, class T>
inline ScalarBatch<T, count> load_scalars(Cursor<T> from, i32 left, u64 first_index, i32 stride) {
  ScalarBatch<T, count> scalars{{}, left, first_index, stride};
#pragma unroll
  for (int i = 0; i < count; ++i)
    scalars.elements[i] = (from + i * stride).load_if(i * stride < left);
  return scalars;
}

// Waits for the kernel before, and gives each of this block's tiles to `fold`. L2 is asked for
// span_of(tile) some turns ahead.
template <class Op>
inline void for_each_tile(const TiledArguments& arguments, auto span_of, auto fold) {
  const Tiling& tiling = arguments.tiling;
  const u32 ahead = thread_index() == 0 ? tiling.prefetch_tiles : 0;
  const auto prefetch = [&](u64 tile) {
    if (tile < tiling.tiles) prefetch_input<Op>(arguments, span_of(tile));
  };
#pragma unroll 1
  for (u32 i = 0; i < ahead; ++i) prefetch(block_index() + u64{i} * arguments.blocks);
  await_previous_kernel();
#pragma unroll 1
  for (u64 tile = block_index(); tile < tiling.tiles; tile += arguments.blocks) {
    if (ahead > 0) prefetch(tile + u64{ahead} * arguments.blocks);
    fold(tile);
  }
}

// A branch that the assembler cannot see through. In straight code it saves registers by using the
// first load before it issues the last.
inline bool all_loads_are_issued(const TiledArguments& arguments) {
  return compute_now(i32(arguments.blocks)) != 0;
}

}  // namespace redux::kernel
