// Strategy `rows`: a group of threads takes each row, from one thread to several blocks.
#include <algorithm>

#include "runtime/src/strategies/scale.hpp"
#include "runtime/src/strategies/tiling.hpp"

namespace redux::core {
namespace {

Geometry rows_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  Tiler tiler(config, reduction, sm_count);
  const std::uint64_t length = tiler.tiling.length;
  const std::uint64_t batch = config.batch_elements(reduction.problem.dtype);
  const std::uint64_t share = batch * config.batches;
  const std::uint64_t lanes =
      std::bit_floor(std::clamp<std::uint64_t>(length * 3 / 2 / share, 1, tiler.block_size));
  tiler.tiling.lane_bits = bits_of(lanes);
  return tiler.with_parts(divide_up(tiler.tiling.outputs, tiler.block_size / lanes), length,
                          divide_to_nearest(length, share * tiler.block_size),
                          batch * tiler.block_size);
}

std::optional<Config> rows_rule(const Problem& problem, const Device& device) {
  const Scale scale(problem, device);
  const bool is_long = !scale.is_small && problem.shape.length * info(problem.dtype).bytes > 256;
  return Config{.strategy = Strategy::rows,
                .block_size = 128,
                .unroll = is_long && scale.is_light ? 8 : 4,
                .load_hint = LoadHint::evict_first,
                .prefetch_tiles = scale.is_small ? 1 : 0,
                .batches = is_long && scale.rounds > 4 ? 2 : 1};
}

Config rows_for_map(Config config, const Problem& problem, const Device& device) {
  const auto loads =
      int(std::min<std::uint64_t>(loads_in_one_wave(config, problem, device, 1024), 16));
  const bool is_light = is_light_map(config, problem);
  config.block_size = is_light ? 128 : 256;
  config.blocks_per_sm = 0;
  config.unroll = is_light && loads > 2 ? 4 : 1;
  config.batches = is_light && loads > 2 ? 1 : loads;
  // Loads from only one array leave room for large accumulators, as in the winners of `stats`.
  if (!is_light && loads > 2 && load_bytes(config, problem) <= 16 && !problem.has_long_partial()) {
    config.block_size = 128;
    config.unroll = 4;
    config.batches = 2;
  }
  return config;
}

std::vector<Config> rows_shortlist(const Problem& /*problem*/, const Device& /*device*/) {
  const std::vector kernels =
      in_sizes({.strategy = Strategy::rows, .load_hint = LoadHint::evict_first},
               {{64, 4}, {64, 8}, {128, 2}, {128, 4}, {128, 8}, {256, 4}, {256, 8}, {512, 8}});
  return varied(varied(kernels, &Config::batches, {1, 2, 4, 8, 16}), &Config::prefetch_tiles,
                {0, 1});
}

bool is_longer_than_a_vector(const Config& /*config*/, const Problem& problem) {
  return problem.shape.length * info(problem.dtype).bytes > 16;
}

}  // namespace

StrategyInfo rows_strategy() {
  return {.layouts = {Layout::rows},
          .kernel = {"shapes/rows.cuh", "Rows"},
          .has_second_pass = true,
          .may_collect = true,
          .tunables = {"load_hint", "blocks_per_sm", "prefetch_tiles", "batches", "threads_per_sm"},
          .geometry = rows_geometry,
          .objection = tiled_objection,
          .rule = rows_rule,
          .fit_to_map = rows_for_map,
          .is_worth_timing = is_longer_than_a_vector,
          .openings = tiled_openings,
          .shortlist = rows_shortlist};
}

}  // namespace redux::core
