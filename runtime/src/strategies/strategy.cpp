#include "runtime/src/strategies/strategy.hpp"

#include <algorithm>

namespace redux::core {
namespace {

StrategyInfo completed(StrategyInfo row, Strategy id, std::string_view name) {
  row.id = id;
  row.name = name;
  row.tunables.insert(row.tunables.end(), {"strategy", "block_size", "unroll"});
  for (const OwnTunable& own : row.tunables) row.tunable_bits |= tunable_named(own.name).bit();
  return row;
}

}  // namespace

const std::vector<StrategyInfo>& strategies() {
#define REDUX_ROW(name) completed(name##_strategy(), Strategy::name, #name),
  // Never freed, so that a call from another thread or a destructor outlives exit().
  static const auto& all = *new std::vector<StrategyInfo>{REDUX_STRATEGIES(REDUX_ROW)};
#undef REDUX_ROW
  return all;
}

std::vector<const StrategyInfo*> strategies_for(Layout layout) {
  std::vector<const StrategyInfo*> own;
  for (const StrategyInfo& strategy : strategies()) {
    if (strategy.layout == layout) own.push_back(&strategy);
  }
  std::ranges::stable_sort(own, {}, &StrategyInfo::rank);
  return own;
}

Config built_in_rule(const Problem& problem, const Device& device) {
  for (const StrategyInfo* strategy : strategies_for(problem.shape.layout)) {
    if (const std::optional<Config> config = strategy->rule(problem, device)) return *config;
  }
  fail(REDUX_ERROR_INTERNAL, "no strategy has a rule for {}", describe(problem));
}

}  // namespace redux::core
