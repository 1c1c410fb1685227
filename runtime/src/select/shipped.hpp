// The winners and predictors that come with the library. The build turns the JSON files in
// db/shipped/ into constants, since parsing them would hold up every program's first call.
#pragma once

#include <span>

#include "runtime/src/select/catalog.hpp"

namespace redux::core {

struct ShippedSeries {
  Device device;
  Problem problem;
  std::span<const Entry> entries;
  std::span<const Step> steps;  // of a predictor
  db::Score score;
};

std::vector<ShippedSeries> shipped_series();

}  // namespace redux::core
