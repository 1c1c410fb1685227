// Turns a sorted segment number for each row into offsets, and checks the numbers on the way.
// Whatever they are, every offset is written, and lies within the rows.
#pragma once

#include "templates/core/arguments.cuh"
#include "templates/core/intrinsics.cuh"

namespace redux::kernel {

inline void cut_by_index(const IndexArguments& arguments) {
  const Offsets& index = arguments.index;
  // A negative number is then above any count.
  const auto number_of = [&](u64 row) -> u64 {
    const i64 at = i64(row) * index.step;
    if (index.bytes == 8) return load_element(static_cast<const u64*>(index.begins) + at);
    const u32 word = load_element(static_cast<const u32*>(index.begins) + at);
    return index.is_signed ? u64(i64{i32(word)}) : word;
  };
  const u64 first = u64{block_index()} * index_block_size + thread_index();
  const u64 threads = u64{arguments.blocks} * index_block_size;
  await_previous_kernel();

  i64 at_fault = -1;
#pragma unroll 4
  for (u64 row = first; row < arguments.rows; row += threads) {
    const u64 before = number_of(row == 0 ? 0 : row - 1);
    const u64 number = number_of(row);
    if (number >= arguments.segments || (before < arguments.segments && before > number))
      at_fault = i64(row);
  }
  if (at_fault >= 0) {
    *arguments.fault = 1;
    arguments.offsets[arguments.segments + 1] = at_fault;
  }

#pragma unroll 1
  for (u64 segment = first; segment <= arguments.segments; segment += threads) {
    u64 low = 0;
#pragma unroll 1
    for (u64 high = arguments.rows; low < high;) {
      const u64 middle = (low + high) / 2;
      number_of(middle) < segment ? low = middle + 1 : high = middle;
    }
    arguments.offsets[segment] = i64(low);
  }
}

}  // namespace redux::kernel
