// Which configs a survey tries, and how it tells one launch from another.
#pragma once

#include <vector>

#include "tuner/survey/regression.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

// Those of all the strategies that serve the family.
std::vector<Config> shortlist(const Problem& family, const Device& device);

// The figures that a time depends on. Configs that give the same launch have the same. Empty for a
// launch that is sure to be far behind.
std::optional<Features> features_of(const Config& config, const Problem& problem,
                                    const Device& device);

// The first config of each launch that has features.
std::vector<Config> distinct_launches(const std::vector<Config>& configs, const Problem& problem,
                                      const Device& device);

}  // namespace redux::tuner
