// Chooses the twin of a winner that keeps state: the launch that takes its place under capture.
#pragma once

#include "tuner/trial.hpp"

namespace redux::tuner {

// The winner with each twin that its mode allows, the plain one first. Empty if it needs no twin.
std::vector<Config> with_each_twin(const Config& winner, const Problem& problem, const Gpu& gpu);

// The one of those whose twin was the fastest. `so_far` stays unless it is clearly beaten.
Config with_best_twin(const Config& so_far, const std::vector<Config>& choices,
                      const Trials& trials);

}  // namespace redux::tuner
