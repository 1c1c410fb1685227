// Strategies `columns` and `view_columns`: a block's threads stand in lines across the columns, and
// the lines take turns down them.
#include <algorithm>

#include "runtime/src/strategies/across.hpp"

namespace redux::core {
namespace {

// A line is no wider than the columns, and there are no more lines than the rows keep busy.
Geometry columns_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  Tiler tiler(config, reduction, sm_count);
  kernel::Tiling& tiling = tiler.tiling;
  const std::uint64_t width = config.vector_bytes / tiler.element_bytes;
  const std::uint64_t busy_lines = std::bit_ceil(divide_up(tiling.length, config.unroll));
  const std::uint64_t lanes =
      std::min({std::max<std::uint64_t>(config.lanes, tiler.block_size / busy_lines),
                std::bit_ceil(divide_up(tiling.outputs, width)), tiler.block_size});
  const std::uint64_t batch_rows = tiler.block_size / lanes * config.unroll;
  tiling.lane_bits = bits_of(lanes);
  tiling.is_simple = takes_wide_loads(tiler, reduction);
  return tiler.with_parts(divide_up(tiling.outputs, lanes * width), tiling.length,
                          divide_to_nearest(tiling.length, batch_rows * config.batches),
                          batch_rows);
}

Objection columns_objection(const Config& config, const Problem& problem) {
  if (problem.has_long_partial() ||
      config.block_size * totals_bytes(config, problem) <= most_shared_bytes)
    return tiled_objection(config, problem);
  return "block_size times vector_bytes is too large for this operator's columns";
}

template <Strategy strategy>
std::optional<Config> columns_rule(const Problem& problem, const Device& /*device*/) {
  Config config{.strategy = strategy,
                .load_hint = LoadHint::evict_first,
                .batches = problem.bytes() > 32 * mib ? 16 : 4};
  if (!has_whole_vectors(config, problem)) config.column_loads = ColumnLoads::narrow;
  return with_room_for_totals(config, problem, 64);
}

// A line that is one cache line wide leaves many tiles, so that few columns need a second pass.
Config columns_for_map(Config config, const Problem& problem, const Device& device) {
  if (config.column_loads == ColumnLoads::narrow) return with_room_for_totals(config, problem, 64);
  Config widest = config;
  widest.vector_bytes = 16;
  if (has_whole_vectors(widest, problem)) config = widest;
  config.block_size = 256;
  config = with_room_for_totals(config, problem, 128);
  const auto loads =
      int(std::min<std::uint64_t>(loads_in_one_wave(config, problem, device, 512), 64));
  const bool is_light = load_bytes(config, problem) <= 32 && !problem.has_long_partial();
  config.blocks_per_sm = 0;
  config.lanes = 128 / config.vector_bytes;
  config.unroll = is_light ? 4 : 1;
  config.batches = std::max(loads / config.unroll, 2);
  config.threads_per_sm = is_light ? 512 : 0;
  return config;
}

bool columns_are_worth_timing(const Config& config, const Problem& problem) {
  const Shape& shape = problem.shape;
  if (std::uint64_t(config.unroll) > std::bit_ceil(shape.length)) return false;
  if (config.column_loads == ColumnLoads::wide) return has_whole_vectors(config, problem);
  // Wide loads lose only where there is much to store.
  return config.batch_elements(problem.dtype) <= 32 &&
         (!problem.has_aligned_rows() || shape.is_spaced || shape.length <= 32);
}

}  // namespace

StrategyInfo columns_strategy() {
  StrategyInfo row = across_strategy(Layout::columns, {"shapes/columns.cuh", "Columns"});
  row.tunables.insert(row.tunables.end(), {"blocks_per_sm", "lanes"});
  row.geometry = columns_geometry;
  row.objection = columns_objection;
  row.rule = columns_rule<Strategy::columns>;
  row.fit_to_map = columns_for_map;
  row.is_worth_timing = columns_are_worth_timing;
  row.openings = tiled_openings;
  return row;
}

StrategyInfo view_columns_strategy() {
  StrategyInfo row = columns_strategy();
  row.layouts = {Layout::view_columns};
  row.kernel = {"shapes/view_columns.cuh", "ViewColumns"};
  row.rule = columns_rule<Strategy::view_columns>;
  return row;
}

}  // namespace redux::core
