// From timed shapes to a portfolio, and then to a predictor. It needs no GPU.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "runtime/src/select/predictor.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

struct TimedShape {
  Problem problem;
  std::map<Config, double> times_us;
};

// At most so many kernels, which between them come nearest to the best time of each shape. Each
// makes a first call longer, and so must shorten the mean time by the share `least_gain`.
std::set<Config> pick_portfolio(const std::vector<TimedShape>& shapes, std::size_t most,
                                double least_gain);

// A few hundred shapes are too few to grow a tree from. So they teach a regression how far behind
// any launch is, and the tree is grown from what that says of `imagined`.
Predictor fit_predictor(const std::vector<TimedShape>& shapes, const std::vector<Config>& configs,
                        const std::vector<Problem>& imagined, const Device& device);

}  // namespace redux::tuner
