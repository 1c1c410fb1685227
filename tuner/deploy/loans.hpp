// Which predictors lookup lends to some families, so that a table for those can take them along.
#pragma once

#include <set>
#include <vector>

#include "tuner/deploy/required_kernels.hpp"

namespace redux::tuner {

struct Loans {
  std::vector<db::Predictor> lenders;
  Coverage borrowers;

  // Sorted, and each once.
  std::vector<db::Predictor> with_lenders(std::vector<db::Predictor> predictors) const;
};

// On each GPU model that has any of the predictors. This release must be able to run them all.
Loans loans_to(const std::set<Problem>& families, const std::vector<db::Predictor>& predictors);

}  // namespace redux::tuner
