// All that lookup may choose for a family, whatever the shape.
#pragma once

#include "runtime/src/select/lookup.hpp"

namespace redux::core {

// Those of the predictor come first.
std::vector<Config> repertoire(const Lookup& lookup, Layout layout);

}  // namespace redux::core
