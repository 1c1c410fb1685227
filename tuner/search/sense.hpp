// Which configs make sense for a problem. The others are right, but timing them would waste time.
#pragma once

#include "tuner/trial.hpp"

namespace redux::tuner {

bool makes_sense(const Config& config, const Problem& problem);

}  // namespace redux::tuner
