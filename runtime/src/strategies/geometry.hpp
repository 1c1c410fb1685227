// How a config lays an input out over blocks.
#pragma once

#include <cstdint>

#include "runtime/src/problem/reduction.hpp"
#include "runtime/src/strategies/config.hpp"

namespace redux::core {

// Of the operands, only their alignment to 16 bytes affects it. They are never read.
struct Geometry {
  std::uint64_t tiles = 0;
  unsigned blocks = 1;              // that read the input
  unsigned second_blocks = 0;       // 0 if there is no second pass
  std::uint64_t scratch_bytes = 0;  // for the partials; 0 if the blocks share nothing
  std::uint64_t preface_bytes = 0;  // of those, at the start: a list's table, or else zeros
  bool state_spares_second_pass = false;
  bool may_collect = false;     // with state, the second pass's blocks can poll for the partials
  unsigned cutting_blocks = 0;  // of a kernel that comes first, and turns keys into offsets
  // Those that the strategy's kernel takes.
  kernel::Sweep sweep{};
  kernel::Tiling tiling{};
  kernel::Pieces pieces{};
};

constexpr std::uint64_t kib = 1024;
constexpr std::uint64_t mib = 1024 * kib;

constexpr int most_shared_bytes = kernel::max_shared_bytes;

constexpr std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }
constexpr std::uint64_t divide_to_nearest(std::uint64_t a, std::uint64_t b) {
  return (a + b / 2) / b;
}

constexpr std::uint64_t in_lines(std::uint64_t bytes) { return kernel::in_lines(bytes); }

// The fewest blocks that need no more turns than `most`, so that the last turn is as busy as the
// others.
constexpr unsigned even_grid(std::uint64_t tiles, std::uint64_t most) {
  return tiles == 0 ? 1 : static_cast<unsigned>(divide_up(tiles, divide_up(tiles, most)));
}

}  // namespace redux::core
