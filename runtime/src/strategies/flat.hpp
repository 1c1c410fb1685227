// What the strategies for a flat input share. They differ only in how their blocks finish.
#pragma once

#include "runtime/src/strategies/strategy.hpp"

namespace redux::core {

// With the tunables, the geometry and the objections that they all have.
StrategyInfo flat_strategy(KernelTemplate kernel, int rank);
Objection flat_objection(const Config& config, const Problem& problem);

// The rule's config for the problem's size, as drawn from the winners on an H100.
Config flat_rule(Strategy strategy, const Problem& problem, const Device& device);

// For a strategy with many blocks.
std::vector<Config> flat_shortlist(Strategy strategy, const Problem& problem);

}  // namespace redux::core
