// Strategy `single`: one block does everything.
#include "runtime/src/strategies/flat.hpp"

namespace redux::core {

StrategyInfo single_strategy() {
  StrategyInfo row = flat_strategy({"finish/single.cuh", "Single"}, /*rank=*/0);
  row.exact_kernel = {"exact/finish.cuh", "ExactSingle"};
  row.is_multi_block = false;
  row.objection = [](const Config& config, const Problem& problem) -> Objection {
    if (config.blocks_per_sm != 0) return "blocks_per_sm must be 0 for a single block";
    return flat_objection(config, problem);
  };
  row.rule = [](const Problem& problem, const Device& device) -> std::optional<Config> {
    if (problem.bytes() > 64 * kib) return std::nullopt;
    return flat_rule(Strategy::single, problem, device);
  };
  // One block waits out each further round of loads in full.
  row.suits = [](const Config& config, const Shape& tuned, const Problem& wanted) {
    const std::uint64_t round =
        std::uint64_t(config.block_size) * config.batch_elements(wanted.dtype);
    return (wanted.size() - 1) / round <= (tuned.length - 1) / round;
  };
  row.is_worth_timing = [](const Config&, const Problem& problem) {
    return problem.bytes() <= mib;
  };
  row.shortlist = [](const Problem& problem, const Device&) {
    std::vector configs =
        in_sizes({.strategy = Strategy::single, .prefetch_tiles = 1},
                 {{128, 2}, {256, 2}, {256, 4}, {256, 8}, {512, 4}, {512, 8}, {1024, 4}});
    for (Config& config : configs)
      config.elements_per_thread = config.batch_elements(problem.dtype);
    return configs;
  };
  return row;
}

}  // namespace redux::core
