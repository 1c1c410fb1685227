// Strategy `atomic`: the blocks combine into one cell, with a native atomic or else under a lock.
#include "runtime/src/strategies/flat.hpp"

namespace redux::core {

StrategyInfo atomic_strategy() {
  StrategyInfo row = flat_strategy({"finish/atomic.cuh", "Atomic"}, /*rank=*/4);
  row.exact_kernel = {"exact/finish.cuh", "ExactAtomic"};
  row.keeps_state = true;
  row.keeps_order = false;
  row.objection = [](const Config& config, const Problem& problem) -> Objection {
    if (Objection found = flat_objection(config, problem)) return found;
    if (problem.has_native_atomic() || config.blocks_per_sm == 1) return std::nullopt;
    return "blocks_per_sm must be 1 where the blocks queue for a lock";
  };
  // Only an exact sum comes this far. Its twin's second pass reads a whole tally for each block.
  row.rule = [](const Problem& problem, const Device& device) {
    Config config = flat_rule(Strategy::atomic, problem, device);
    config.twin_blocks_per_sm = 1024 / config.block_size;
    return std::optional(config);
  };
  return row;
}

}  // namespace redux::core
