// Grows the decision tree of a predictor.
#pragma once

#include <vector>

#include "runtime/src/select/predictor.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

struct Case {
  Traits traits;
  std::vector<float> losses;  // of each config
};

// Each question is the one that most lowers the total loss, and each leaf has the config that loses
// least on its cases.
std::vector<Step> grow_tree(std::vector<Case> cases, const std::vector<Config>& configs);

}  // namespace redux::tuner
