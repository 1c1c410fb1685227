// What the strategies share whose threads stand side by side across columns.
#pragma once

#include "runtime/src/strategies/tiling.hpp"

namespace redux::core {

// Whether each vector of neighbouring columns is aligned, in every row and operand.
bool takes_wide_loads(const Tiler& tiler, const Reduction& reduction);
// Whether that would be so of a dense, aligned input.
bool has_whole_vectors(const Config& config, const Problem& problem);

// Has the blocks ask L2 for all of a small, dense input while the kernel before still runs.
void prefetch_if_small(Geometry& geometry, const Reduction& reduction, int sm_count);

// Of one thread's columns.
int totals_bytes(const Config& config, const Problem& problem);
// A thread's totals must fit in its registers.
Config with_room_for_totals(Config config, const Problem& problem, int most_bytes);

// With the tunables and the `suits` that they all have.
StrategyInfo across_strategy(Layout layout, KernelTemplate kernel);

}  // namespace redux::core
