#include "runtime/src/strategies/geometry.hpp"

#include <algorithm>

#include "runtime/src/strategies/tiling.hpp"

namespace redux::core {
namespace {

unsigned count_blocks(const Config& config, const Problem& problem, std::uint64_t tiles,
                      int sm_count) {
  if (!info(config.strategy).is_multi_block || tiles == 0) return 1;
  const std::uint64_t wanted =
      config.blocks_per_sm == 0 ? tiles : std::uint64_t(config.blocks_per_sm) * sm_count;
  const std::uint64_t most =
      std::min(kernel::max_blocks, kernel::partials_bytes / problem.partial_bytes());
  return even_grid(tiles, std::clamp<std::uint64_t>(wanted, 1, most));
}

}  // namespace

std::uint64_t Placement::extent_of(const Shape& shape) const {
  if (shape.is_empty() || shape.layout == Layout::segments) return shape.size();
  return (shape.outer - 1) * outer_stride_in(shape) + (shape.length - 1) * length_stride_in(shape) +
         shape.inner;
}

std::uint64_t Placement::next_element(const Shape& shape, std::uint64_t place) const {
  if (shape.layout == Layout::segments) return place;
  const std::uint64_t slab = place - place % outer_stride_in(shape);
  const std::uint64_t row = (place - slab) / length_stride_in(shape);
  const bool is_padding = (place - slab) % length_stride_in(shape) >= shape.inner;
  if (row + (is_padding ? 1 : 0) >= shape.length) return slab + outer_stride_in(shape);
  return is_padding ? slab + (row + 1) * length_stride_in(shape) : place;
}

Geometry geometry(const Config& config, const Problem& problem, int sm_count, const void* input,
                  const void* second_input, const Placement& placement) {
  if (problem.shape.layout != Layout::flat) {
    return tiled_geometry(config, problem, sm_count, input, second_input, placement);
  }
  constexpr std::uint64_t unit_bytes = 16;
  const std::uint64_t element_bytes = info(problem.dtype).bytes;
  const auto address = reinterpret_cast<std::uintptr_t>(input);
  // Where a second input is read in words that straddle the body's ends, a unit is kept beyond
  // each.
  const bool straddles =
      info(problem.op).inputs == 2 && element_bytes < 4 &&
      (reinterpret_cast<std::uintptr_t>(second_input) - address) % unit_bytes != 0;
  const std::uint64_t margin = straddles ? unit_bytes / element_bytes : 0;
  const std::uint64_t head =
      std::min(-address % unit_bytes / element_bytes + margin, problem.size());
  const std::uint64_t rest = problem.size() - std::min(head + margin, problem.size());
  const std::uint64_t body_bytes = rest * element_bytes / unit_bytes * unit_bytes;

  const std::uint64_t vectors = body_bytes / config.vector_bytes;
  const std::uint64_t tile_vectors =
      element_bytes * config.block_size * config.elements_per_thread / config.vector_bytes;
  const std::uint64_t tiles = divide_up(vectors, tile_vectors);
  const bool backward = config.sweep == Direction::backward && tiles > 0;
  const int step = tiles == 0 ? 0 : static_cast<int>(tile_vectors);

  const kernel::Sweep sweep{
      .body = static_cast<const char*>(input) + head * element_bytes,
      .vectors = vectors,
      .origin = backward ? (tiles - 1) * tile_vectors : 0,
      .step = backward ? -step : step,
      .head = static_cast<kernel::u8>(head),
      .edges = static_cast<kernel::u8>(problem.size() - body_bytes / element_bytes),
      .prefetch_tiles = static_cast<kernel::u8>(config.prefetch_tiles),
  };
  const StrategyInfo& strategy = info(config.strategy);
  const unsigned blocks = count_blocks(config, problem, tiles, sm_count);
  return {sweep,
          tiles,
          blocks,
          strategy.has_second_pass ? 1U : 0U,
          strategy.is_multi_block ? std::uint64_t{blocks} * problem.partial_bytes() : 0,
          {}};
}

}  // namespace redux::core
