// How near two shapes are, for lending the config of one to the other.
#pragma once

#include <array>

#include "runtime/src/strategies/strategy.hpp"

namespace redux::core {

// Ratios of 1 or more. The first weighs the runs' lengths and widths and the sizes together, and
// the others break its ties.
using Distance = std::array<double, 4>;

Distance distance(const Shape& tuned, const Problem& wanted);

// A config is right at any shape, but far from its own it is slower than the built-in rule.
bool is_in_reach(const Shape& tuned, const Config& config, const Problem& wanted);

// Whether the winner is so far off that a prediction is likely to be faster.
bool yields_to_prediction(const Shape& tuned, const Problem& wanted);

// Whether the rule is faster even though this is the nearest winner. The scan's rounds cost the
// same however little they hold, so it wins only on much the same segments.
bool yields_to_rule(const Shape& tuned, const Config& config, const Problem& wanted);

}  // namespace redux::core
