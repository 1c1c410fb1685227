#include "tuner/deploy/loans.hpp"

#include <algorithm>

#include "runtime/src/select/lookup.hpp"

namespace redux::tuner {

std::vector<db::Predictor> Loans::with_lenders(std::vector<db::Predictor> predictors) const {
  for (const db::Predictor& lender : lenders) {
    if (std::ranges::count(predictors, lender) == 0) predictors.push_back(lender);
  }
  std::ranges::sort(predictors, {}, &db::Predictor::key);
  return predictors;
}

Loans loans_to(const std::set<Problem>& families, const std::vector<db::Predictor>& predictors) {
  Catalog catalog;
  catalog.add("", {.predictors = predictors});
  Loans loans;
  std::set<std::pair<Device, Problem>> lending;
  for (const Device& device : catalog.devices()) {
    for (const Problem& family : families) {
      // With no winners to draw on, the shape makes no difference to who lends.
      const Shape any = typical_shape(family.shape.layout, 1000, 1000);
      const Series* lender = Lookup(catalog, family, device).choose(any).series;
      if (!lender) continue;
      lending.emplace(lender->device, lender->problem);
      loans.borrowers.emplace(family, device.arch);
    }
  }
  for (const db::Predictor& predictor : predictors) {
    if (lending.contains({predictor.device, from_record(predictor.family).value()}))
      loans.lenders.push_back(predictor);
  }
  return loans;
}

}  // namespace redux::tuner
