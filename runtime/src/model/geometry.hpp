// How a config lays an input out over blocks.
#pragma once

#include <cstdint>

#include "runtime/src/model/config.hpp"
#include "templates/abi.cuh"

namespace redux::core {

struct Geometry {
  kernel::Sweep sweep;
  std::uint64_t tiles;
  unsigned blocks;  // that read the input: at least 1, and at most kernel::max_blocks
};

// Of the inputs, only their alignment to 16 bytes affects the layout. They are never read.
Geometry geometry(const Config& config, const Problem& problem, int sm_count,
                  const void* input = nullptr, const void* second_input = nullptr);

}  // namespace redux::core
