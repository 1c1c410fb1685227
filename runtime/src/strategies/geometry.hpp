// How a config lays an input out over blocks.
#pragma once

#include <cstdint>

#include "runtime/src/strategies/config.hpp"
#include "templates/core/arguments.cuh"

namespace redux::core {

// Where a shape's elements lie. Strides are in elements, and 0 means contiguous.
struct Placement {
  std::uint64_t outer_stride = 0;
  std::uint64_t length_stride = 0;
  kernel::Offsets offsets{};

  std::uint64_t length_stride_in(const Shape& shape) const {
    return length_stride != 0 ? length_stride : shape.inner;
  }
  std::uint64_t outer_stride_in(const Shape& shape) const {
    return outer_stride != 0 ? outer_stride : shape.length * length_stride_in(shape);
  }

  // From the first element to the end of the last, with any padding between them.
  std::uint64_t extent_of(const Shape& shape) const;
  // The place of the first element at or after `place`, which is within the extent.
  std::uint64_t next_element(const Shape& shape, std::uint64_t place) const;
};

struct Geometry {
  kernel::Sweep sweep;  // of a flat input
  std::uint64_t tiles;
  unsigned blocks;              // that read the input: at least 1
  unsigned second_blocks;       // 0 if there is no second pass
  std::uint64_t scratch_bytes;  // for the partials; 0 if the blocks share nothing
  kernel::Tiling tiling;        // of any other
};

// Of the inputs, only their alignment to 16 bytes affects the layout. They are never read.
Geometry geometry(const Config& config, const Problem& problem, int sm_count,
                  const void* input = nullptr, const void* second_input = nullptr,
                  const Placement& placement = {});

constexpr std::uint64_t divide_up(std::uint64_t a, std::uint64_t b) { return (a + b - 1) / b; }

// The fewest blocks that need no more turns than `most`, so that the last turn is as busy as the
// others.
constexpr unsigned even_grid(std::uint64_t tiles, std::uint64_t most) {
  return tiles == 0 ? 1 : static_cast<unsigned>(divide_up(tiles, divide_up(tiles, most)));
}

}  // namespace redux::core
