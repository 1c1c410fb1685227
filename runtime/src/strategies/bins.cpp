// Strategy `bins`, for exact sums of rows, columns and views: a block takes a few runs, or a part
// of a few long ones.
#include "runtime/src/strategies/chunked.hpp"

namespace redux::core {
namespace {

using std::uint64_t;

Geometry bins_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  const Problem& problem = reduction.problem;
  Tiler tiler = chunked_tiler(config, reduction, sm_count);
  kernel::Tiling& tiling = tiler.tiling;
  const uint64_t batch =
      batch_of(config, problem) * (tiler.block_size / warp_lanes);  // for each lane
  const uint64_t most_runs =
      std::bit_floor(std::min(kernel::most_tallies_bytes / tiler.partial_bytes, warp_lanes));
  const uint64_t busy = std::bit_ceil(divide_up(tiling.length, batch * config.batches));
  const uint64_t lanes =
      std::max(std::min(busy, most_lanes(problem.shape)), warp_lanes / most_runs);
  const uint64_t wholes = divide_up(tiling.outputs, warp_lanes / lanes);
  tiling.lane_bits = bits_of(lanes);

  const uint64_t parts = std::min(divide_to_nearest(tiling.length, batch * lanes * config.batches),
                                  tiler.most_blocks / std::max<uint64_t>(wholes, 1));
  // Few tallies fit in a workspace.
  Geometry made =
      tiler.with_parts(wholes, tiling.length, parts, batch * lanes,
                       std::max<uint64_t>(kernel::partials_bytes, problem.bytes() / 16));
  if (made.second_blocks > 0)
    made.second_blocks = made.tiling.second_blocks = unsigned(tiling.outputs);
  return made;
}

// One warp of a block does the rounding, so short runs are best in small blocks.
std::optional<Config> bins_rule(const Problem& problem, const Device& /*device*/) {
  const bool are_short = problem.shape.length < 256;
  return Config{.strategy = Strategy::bins,
                .block_size = are_short ? 64 : 256,
                .unroll = chunk_of(problem) * problem.element_bytes() > 16 ? 2 : 4,
                .load_hint = LoadHint::evict_first,
                .blocks_per_sm = are_short ? 0 : 8,
                .batches = problem.bytes() > 8 * mib ? 4 : 1};
}

}  // namespace

StrategyInfo bins_strategy() {
  using enum Layout;
  return {.layouts = {rows, columns, view_rows, view_columns},
          .own_mode = REDUX_MODE_EXACT,
          .kernel = {"exact/runs.cuh", "ExactRuns"},
          .has_second_pass = true,
          .tunables = {"load_hint", "blocks_per_sm", "batches", "threads_per_sm"},
          .geometry = bins_geometry,
          .objection = tiled_objection,
          .rule = bins_rule,
          .openings = tiled_openings};
}

}  // namespace redux::core
