// Strategies `columns` and `view_columns`: a block's threads stand in lines across the columns, and
// the lines take turns down them.
#include <algorithm>

#include "runtime/src/strategies/across.hpp"
#include "runtime/src/strategies/scale.hpp"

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
  Geometry made =
      tiler.with_parts(divide_up(tiling.outputs, lanes * width), tiling.length,
                       divide_to_nearest(tiling.length, batch_rows * config.batches), batch_rows);
  prefetch_if_small(made, reduction, sm_count);
  return made;
}

Objection columns_objection(const Config& config, const Problem& problem) {
  if (problem.has_long_partial() ||
      config.block_size * totals_bytes(config, problem) <= most_shared_bytes)
    return tiled_objection(config, problem);
  return "block_size times vector_bytes is too large for this operator's columns";
}

// Short lines leave a few tiles to each SM, so that few columns are split. But a large input needs
// lines that load whole cache lines.
std::optional<Config> columns_rule(const Problem& problem, const Device& device) {
  const Scale scale(problem, device);
  const int element_bytes = info(problem.dtype).bytes;
  const bool takes_most = scale.rounds > 4 && problem.partial_bytes() <= element_bytes;
  Config config{.strategy = Strategy::columns,
                .block_size = 128,
                .unroll = scale.is_light ? 8 : 4,
                .vector_bytes = takes_most ? 16 : 8,
                .load_hint = LoadHint::evict_first};
  if (!has_whole_vectors(config, problem)) config.vector_bytes = std::max(element_bytes, 4);
  config = with_room_for_totals(config, problem, 64);
  if (!has_whole_vectors(config, problem)) config.column_loads = ColumnLoads::narrow;
  const double vectors = double(problem.shape.outputs()) * element_bytes / config.vector_bytes;
  config.lanes = power_within(vectors / double(2 * scale.sm_count), scale.rounds > 8 ? 16 : 4, 128);
  config.batches = power_within(64 * scale.rounds / (config.unroll * config.vector_bytes), 1, 8);
  return config;
}

std::optional<Config> view_columns_rule(const Problem& problem, const Device& device) {
  Config config{.strategy = Strategy::view_columns,
                .load_hint = LoadHint::evict_first,
                .batches = Scale(problem, device).rounds > 16 ? 16 : 4};
  if (!has_whole_vectors(config, problem)) config.column_loads = ColumnLoads::narrow;
  return with_room_for_totals(config, problem, 64);
}

// A line that is one cache line wide leaves many tiles, so that few columns need a second pass.
Config columns_for_map(Config config, const Problem& problem, const Device& device) {
  Config widest = config;
  widest.vector_bytes = 16;
  if (problem.shape.length > 32) widest.column_loads = ColumnLoads::wide;
  if (has_whole_vectors(widest, problem)) config = widest;
  if (config.column_loads == ColumnLoads::narrow) return with_room_for_totals(config, problem, 64);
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

std::vector<Config> columns_shortlist(const Problem& /*problem*/, const Device& /*device*/) {
  std::vector configs = in_sizes(
      {.strategy = Strategy::columns, .load_hint = LoadHint::evict_first}, {{128, 8}, {256, 8}});
  configs = varied(configs, &Config::vector_bytes, {4, 8, 16});
  configs = varied(configs, &Config::column_loads, {ColumnLoads::wide, ColumnLoads::narrow});
  return varied(varied(configs, &Config::batches, {1, 2, 4, 8, 16, 32}), &Config::lanes,
                {2, 4, 8, 16, 32, 128});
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
  row.may_collect = true;
  row.geometry = columns_geometry;
  row.objection = columns_objection;
  row.rule = columns_rule;
  row.fit_to_map = columns_for_map;
  row.is_worth_timing = columns_are_worth_timing;
  row.openings = tiled_openings;
  row.shortlist = columns_shortlist;
  return row;
}

StrategyInfo view_columns_strategy() {
  StrategyInfo row = columns_strategy();
  row.layouts = {Layout::view_columns};
  row.kernel = {"shapes/view_columns.cuh", "ViewColumns"};
  row.rule = view_columns_rule;
  row.shortlist = StrategyInfo{}.shortlist;
  return row;
}

}  // namespace redux::core
