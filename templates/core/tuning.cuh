// The named values of compile-time tunables. A kernel is built from a `Tuning` struct whose
// static members are those of its strategy, among block_size, elements_per_thread, unroll,
// vector_bytes and one of each below.
#pragma once

namespace redux::kernel {

enum class LoadHint { plain, no_allocate, evict_first };
enum class BlockStage { shuffle, tree };
enum class AtomicScope { block, warp };
enum class ColumnLoads { wide, narrow };
enum class SegmentStage { sort, scan };

}  // namespace redux::kernel
