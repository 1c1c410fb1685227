#include "runtime/src/strategies/tiling.hpp"

#include <algorithm>

namespace redux::core {

using std::uint64_t;

// To poll for more would slow the blocks that still read, by more than a second launch costs.
constexpr uint64_t most_collected_bytes = 64 * kib;

Tiler::Tiler(const Config& of_config, const Reduction& reduction, int sm_count)
    : config(of_config),
      block_size(config.block_size),
      element_bytes(info(reduction.problem.dtype).bytes),
      partial_bytes(reduction.problem.partial_bytes()),
      most_blocks(config.blocks_per_sm == 0 || sm_count == 0 ? 1 << 30
                                                             : config.blocks_per_sm * sm_count) {
  const Shape& shape = reduction.problem.shape;
  const Placement& placement = reduction.placement;
  tiling = {.outputs = shape.outputs(),
            .length = shape.length,
            .inner = shape.inner,
            .outer_stride = uint64_t(placement.outer_stride_in(shape)),
            .length_stride = uint64_t(placement.length_stride_in(shape)),
            .part_length = shape.length,
            .parts = 1,
            .arrays = kernel::u32(shape.is_list() ? shape.outer : 0),
            .offsets = placement.offsets};
  std::ranges::copy(reduction.operands, tiling.operands);
  for (const void* operand : reduction.operands) addresses |= reinterpret_cast<uint64_t>(operand);
  // A prefetch takes a whole stretch, and so would take a pitch's padding too.
  if (tiling.outer_stride == shape.length)
    tiling.prefetch_tiles = kernel::u8(config.prefetch_tiles);
}

void Tiler::prefetch_opening(uint64_t blocks, int sm_count) {
  if (config.prefetch_tiles == 0) return;
  tiling.lead = kernel::u32(std::min(blocks, uint64_t(sm_count) * 1024 / block_size));
  tiling.opening =
      kernel::u32(std::min<uint64_t>(tiling.length, most_opening_bytes / element_bytes) /
                  std::max(tiling.lead, 1U));
}

bool Tiler::can_collect(uint64_t partials_bytes) const {
  return info(config.strategy).may_collect && partial_bytes <= kernel::max_partial_bytes &&
         partials_bytes > 0 && 2 * partials_bytes <= sizeof(kernel::State::slots);
}

Geometry Tiler::with_parts(uint64_t wholes, uint64_t length, uint64_t wanted, uint64_t unit,
                           uint64_t room_bytes) {
  const uint64_t room = room_bytes / partial_bytes / std::max<uint64_t>(tiling.outputs, 1);
  const uint64_t parts =
      std::min({wanted, room, kernel::max_blocks / std::max<uint64_t>(wholes, 1)});
  if (parts > 1) {
    tiling.part_length = divide_up(divide_up(length, parts), unit) * unit;
    tiling.parts = kernel::u32(divide_up(length, tiling.part_length));
  }
  uint64_t scratch_bytes = 0;
  if (tiling.parts > 1) {
    const uint64_t lanes =
        std::clamp(std::bit_ceil(divide_up(tiling.parts, 4)), least_joining_lanes, block_size);
    tiling.second_lane_bits = bits_of(lanes);
    tiling.second_blocks = kernel::u32(divide_up(tiling.outputs, block_size / lanes));
    scratch_bytes = tiling.outputs * tiling.parts * partial_bytes;
  }
  tiling.tiles = wholes * tiling.parts;
  return {.tiles = tiling.tiles,
          .blocks = even_grid(tiling.tiles, most_blocks),
          .second_blocks = tiling.second_blocks,
          .scratch_bytes = scratch_bytes,
          .may_collect = can_collect(scratch_bytes) && scratch_bytes < most_collected_bytes,
          .tiling = tiling};
}

Objection tiled_objection(const Config& config, const Problem& /*problem*/) {
  if (std::has_single_bit(unsigned(config.block_size)) &&
      std::has_single_bit(unsigned(config.lanes))) {
    return std::nullopt;
  }
  return "block_size and lanes must be powers of two for this strategy";
}

std::vector<Config> tiled_openings(const Config& kernel) {
  std::vector<Config> configs;
  for (const auto& [batches, lanes] : {std::pair(1, 32), {4, 32}, {16, 16}, {16, 256}}) {
    Config& config = configs.emplace_back(kernel);
    config.batches = batches;
    config.lanes = lanes;
  }
  return configs;
}

std::vector<Config> one_wave_openings(const Config& kernel) {
  std::vector<Config> configs;
  for (const int threads : {512, 1024, 2048}) {
    configs.emplace_back(kernel).blocks_per_sm = std::max(threads / kernel.block_size, 1);
  }
  return configs;
}

Config with_one_wave_of_registers(Config config, const Problem& problem, const Device& /*device*/) {
  const bool is_light =
      problem.partial_bytes() <= 16 && config.unroll * load_bytes(config, problem) <= 64;
  config.threads_per_sm = is_light ? 1024 : 0;
  return config;
}

StrategyInfo short_runs_strategy(Layout layout, KernelTemplate kernel) {
  const auto objection = [](const Config& config, const Problem& problem) -> Objection {
    // A longer chain of additions would break the error bound.
    if (config.longest_short_run() <= 16) return tiled_objection(config, problem);
    return "elements_per_thread must be at most 16 times unroll for this strategy";
  };
  const auto suits = [](const Config& config, const Shape& tuned, const Problem& wanted) {
    return wanted.shape.length <= config.longest_short_run() || wanted.shape.length == tuned.length;
  };
  return {.layouts = {layout},
          .rank = -1,
          .kernel = kernel,
          .objection = objection,
          .suits = suits,
          .openings = tiled_openings};
}

Config short_runs_rule(Strategy strategy, int longest) {
  const int unroll = longest <= 2 ? 4 : longest <= 8 ? 2 : 1;
  return {.strategy = strategy,
          .block_size = 128,
          .elements_per_thread = longest * unroll,
          .unroll = unroll};
}

std::vector<Config> short_runs_shortlist(Strategy strategy) {
  std::vector<Config> configs;
  for (const auto& [longest, unroll] :
       {std::pair(2, 4), {4, 2}, {4, 4}, {8, 2}, {8, 4}, {16, 1}, {16, 2}}) {
    configs.push_back({.strategy = strategy,
                       .block_size = 128,
                       .elements_per_thread = longest * unroll,
                       .unroll = unroll});
  }
  return configs;
}

Geometry short_runs_geometry(Tiler tiler, bool is_simple) {
  tiler.tiling.is_simple = is_simple;
  return tiler.with_parts(divide_up(tiler.tiling.outputs, tiler.block_size * tiler.config.unroll),
                          0, 1, 1);
}

}  // namespace redux::core
