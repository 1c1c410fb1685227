// Strategy `ticket`: each block stores a partial, and the last to arrive combines them.
#include "runtime/src/strategies/flat.hpp"

namespace redux::core {

StrategyInfo ticket_strategy() {
  StrategyInfo row = flat_strategy({"finish/ticket.cuh", "Ticket"}, /*rank=*/2);
  row.keeps_state = true;
  row.rule = [](const Problem& problem, const Device& device) {
    return std::optional(flat_rule(Strategy::ticket, problem, device));
  };
  row.shortlist = [](const Problem& problem, const Device& device) {
    return device.arch != 90 ? flat_shortlist(Strategy::ticket, problem) : std::vector<Config>{};
  };
  return row;
}

}  // namespace redux::core
