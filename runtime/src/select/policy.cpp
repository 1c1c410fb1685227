#include "runtime/src/select/policy.hpp"

namespace redux::core {

bool Policy::accepts(const Choice& choice, const Shape& shape) const {
  if (demand == REDUX_DEMAND_ANY || shape.is_empty()) return true;
  return choice.match <=
         (demand == REDUX_DEMAND_SAME_SHAPE ? REDUX_MATCH_SAME_SHAPE : REDUX_MATCH_NEAREST_SHAPE);
}

Choice Policy::choose(const Lookup& lookup, const Shape& shape, const IsBarred& is_barred) const {
  const bool may_yield = demand == REDUX_DEMAND_ANY;
  const Choice first = lookup.choose(shape, {}, may_yield);
  if (!is_barred || !is_barred(first.config)) return first;
  Choice next = lookup.choose(shape, is_barred, may_yield);
  next.is_substitute = next.config != first.config;
  return accepts(next, shape) ? next : first;
}

}  // namespace redux::core
