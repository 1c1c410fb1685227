// What a caller will not put up with.
#pragma once

#include <array>

#include "runtime/src/select/lookup.hpp"

namespace redux::core {

using Demand = redux_demand;

inline constexpr auto demands =
    std::to_array<Named<Demand>>({{REDUX_DEMAND_ANY, "any"},
                                  {REDUX_DEMAND_TUNED, "tuned"},
                                  {REDUX_DEMAND_SAME_SHAPE, "same_shape"}});

inline const Named<Demand>& info(Demand demand) { return row_of(demands, demand, "demand"); }

struct Policy {
  bool may_compile = true;
  Demand demand = REDUX_DEMAND_ANY;

  bool accepts(const Choice& choice, const Shape& shape) const;

  // The best choice that is neither barred nor below the demand. Failing that, the best of all.
  Choice choose(const Lookup& lookup, const Shape& shape, const IsBarred& is_barred) const;
};

}  // namespace redux::core
