// The built-in rule: a sound config for any problem, for when nothing like it was tuned.
#pragma once

#include "runtime/src/strategies/config.hpp"

namespace redux::core {

Config built_in_rule(const Problem& problem, const Device& device);

}  // namespace redux::core
