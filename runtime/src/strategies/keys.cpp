// Strategy `keys`: a block for each tile of the keys and their values.
#include "runtime/src/strategies/tiling.hpp"

namespace redux::core {
namespace {

using std::uint64_t;

// A thread takes two batches.
Geometry keys_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  Tiler tiler(config, reduction, sm_count);
  kernel::Tiling& tiling = tiler.tiling;
  const uint64_t tile = tiler.block_size * 2 * config.unroll;
  tiling.tiles = std::max<uint64_t>(divide_up(tiling.length, tile), 1);
  tiling.part_length = tile * config.prefetch_tiles * sm_count;
  tiling.second_blocks = kernel::u32(divide_up(tiling.tiles * 32, tiler.block_size));
  const uint64_t notes_bytes = in_lines(2 * tiling.tiles * sizeof(kernel::u64));
  return {.tiles = tiling.tiles,
          .blocks = unsigned(tiling.tiles),
          .second_blocks = tiling.second_blocks,
          .scratch_bytes = notes_bytes + tiling.tiles * tiler.cut_ends_bytes(),
          .preface_bytes = notes_bytes,
          .tiling = tiling};
}

// Shared memory holds a total and a place for each element, since each may be a run.
Objection keys_objection(const Config& config, const Problem& problem) {
  const int slots = 2 * config.unroll * config.block_size + config.block_size / 32;
  if (!std::has_single_bit(unsigned(config.unroll)))
    return "unroll must be a power of two for this strategy";
  if (slots * (problem.partial_bytes() + 2) + int{kib} <= most_shared_bytes)
    return tiled_objection(config, problem);
  return "block_size times unroll is too large for this operator's keys";
}

Config with_room_for_values(Config config, const Problem& problem, const Device& /*device*/ = {}) {
  const int bytes = std::max(problem.partial_bytes(), problem.element_bytes());
  config.block_size = 256;
  config.unroll = bytes <= 4 ? 8 : bytes <= 16 ? 4 : bytes <= 32 ? 2 : 1;
  config.threads_per_sm = bytes <= 16 ? 1024 : 0;
  return config;
}

std::optional<Config> keys_rule(const Problem& problem, const Device& /*device*/) {
  return with_room_for_values({.strategy = Strategy::keys, .prefetch_tiles = 1}, problem);
}

}  // namespace

StrategyInfo keys_strategy() {
  return {.layouts = {Layout::keys},
          .kernel = {"shapes/keys.cuh", "ByKey"},
          .has_second_pass = true,
          .tunables = {{"prefetch_tiles", always({0, 1, 2})}, "threads_per_sm"},
          .geometry = keys_geometry,
          .objection = keys_objection,
          .rule = keys_rule,
          .fit_to_map = with_room_for_values,
          .openings = [](const Config& kernel) { return std::vector{kernel}; }};
}

}  // namespace redux::core
