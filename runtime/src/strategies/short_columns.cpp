// Strategy `short_columns`: each thread takes several whole columns at once.
#include <algorithm>

#include "runtime/src/strategies/across.hpp"

namespace redux::core {

StrategyInfo short_columns_strategy() {
  StrategyInfo row =
      short_runs_strategy(Layout::columns, {"shapes/short_columns.cuh", "ShortColumns"});
  row.tunables = {"elements_per_thread", "blocks_per_sm"};
  row.geometry = [](const Config& config, const Reduction& reduction, int sm_count) {
    Geometry made =
        short_runs_geometry({config, reduction, sm_count}, reduction.problem.shape.outer == 1);
    prefetch_if_small(made, reduction, sm_count);
    return made;
  };
  row.rule = [](const Problem& problem, const Device&) -> std::optional<Config> {
    if (problem.shape.length > 16) return std::nullopt;
    return short_runs_rule(Strategy::short_columns,
                           std::max(int(std::bit_ceil(problem.shape.length)), 2));
  };
  row.is_worth_timing = [](const Config& config, const Problem& problem) {
    return config.longest_short_run() ==
               std::max<std::uint64_t>(std::bit_ceil(problem.shape.length), 2) &&
           config.elements_per_thread <= 64;
  };
  row.shortlist = [](const Problem&, const Device&) {
    return short_runs_shortlist(Strategy::short_columns);
  };
  return row;
}

}  // namespace redux::core
