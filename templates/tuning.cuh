// The named values of compile-time tunables. A kernel is built from a `Tuning` struct whose
// static members are block_size, elements_per_thread, unroll, vector_bytes and one of each below.
#pragma once

namespace redux::kernel {

enum class LoadHint { plain, no_allocate, evict_first };
enum class BlockStage { shuffle, tree };
enum class AtomicScope { block, warp };

}  // namespace redux::kernel
