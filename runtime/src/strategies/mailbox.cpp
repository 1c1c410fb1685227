// Strategy `mailbox`: each block posts a flagged partial, and one extra block polls for them.
#include "runtime/src/strategies/flat.hpp"

namespace redux::core {

StrategyInfo mailbox_strategy() {
  StrategyInfo row = flat_strategy({"finish/mailbox.cuh", "Mailbox"}, /*rank=*/1);
  row.keeps_state = true;
  row.has_collector = true;
  // It relies on the order in which blocks start, which we have tested only on sm_90.
  row.rule = [](const Problem& problem, const Device& device) -> std::optional<Config> {
    if (device.arch != 90) return std::nullopt;
    return flat_rule(Strategy::mailbox, problem, device);
  };
  row.shortlist = [](const Problem& problem, const Device& device) {
    return device.arch == 90 ? flat_shortlist(Strategy::mailbox, problem) : std::vector<Config>{};
  };
  return row;
}

}  // namespace redux::core
