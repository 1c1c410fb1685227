// What the strategies share that load runs by their index, in chunks: templates/source/chunks.cuh.
#pragma once

#include "runtime/src/strategies/tiling.hpp"

namespace redux::core {

inline constexpr std::uint64_t warp_lanes = 32;

// Elements that a thread loads side by side.
std::uint64_t chunk_of(const Problem& problem);

// That one thread takes in a batch.
inline std::uint64_t batch_of(const Config& config, const Problem& problem) {
  return chunk_of(problem) * config.unroll;
}

// Of a warp, that may take one run. Across the memory, neighbouring runs have the first claim.
std::uint64_t most_lanes(const Shape& shape);

// Fills in what the runs of every layout read of the tiling.
Tiler chunked_tiler(const Config& config, const Reduction& reduction, int sm_count);

// With no more loads in a batch than the runs have, or than the registers hold.
Config with_room_for_chunks(Config config, const Problem& problem, const Device& device = {});

// Of a warp, for a tree that would keep so many busy.
std::uint64_t tree_lanes(const Config& config, const Shape& shape, std::uint64_t wanted);

// What the rows of the two tree strategies have in common.
StrategyInfo tree_family(std::vector<Layout> layouts, KernelTemplate kernel);

}  // namespace redux::core
