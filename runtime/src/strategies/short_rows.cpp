// Strategy `short_rows`: each thread takes several whole rows at once.
#include <algorithm>

#include "runtime/src/strategies/scale.hpp"
#include "runtime/src/strategies/tiling.hpp"

namespace redux::core {
namespace {

// That a thread holds of each row.
int row_bytes(const Problem& problem) {
  const std::uint64_t length = std::min<std::uint64_t>(problem.shape.length, 1 << 20);
  return std::max(4, int(std::bit_ceil(length)) * info(problem.dtype).bytes);
}

}  // namespace

StrategyInfo short_rows_strategy() {
  StrategyInfo row = short_runs_strategy(Layout::rows, {"shapes/short_rows.cuh", "ShortRows"});
  row.tunables = {"elements_per_thread", "vector_bytes", "load_hint", "blocks_per_sm",
                  "prefetch_tiles"};
  row.geometry = [](const Config& config, const Reduction& reduction, int sm_count) {
    const Tiler tiler(config, reduction, sm_count);
    return short_runs_geometry(tiler,
                               tiler.is_aligned(tiler.tiling.length | tiler.tiling.outer_stride));
  };
  row.rule = [](const Problem& problem, const Device& device) -> std::optional<Config> {
    if (problem.shape.length > 16 || row_bytes(problem) > 64) return std::nullopt;
    Config config =
        short_runs_rule(Strategy::short_rows, row_bytes(problem) / info(problem.dtype).bytes);
    config.vector_bytes = std::min(row_bytes(problem), 16);
    config.prefetch_tiles = Scale(problem, device).is_small ? 1 : 0;
    return config;
  };
  row.is_worth_timing = [](const Config& config, const Problem& problem) {
    return int(config.longest_short_run()) * info(problem.dtype).bytes == row_bytes(problem) &&
           config.vector_bytes == std::min(row_bytes(problem), 16);
  };
  row.shortlist = [](const Problem& problem, const Device&) {
    std::vector configs = short_runs_shortlist(Strategy::short_rows);
    for (Config& config : configs)
      config.vector_bytes =
          std::clamp(int(config.longest_short_run()) * info(problem.dtype).bytes, 4, 16);
    return varied(configs, &Config::prefetch_tiles, {0, 1});
  };
  return row;
}

}  // namespace redux::core
