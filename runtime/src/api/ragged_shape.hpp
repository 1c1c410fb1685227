// Takes in the shapes whose runs differ in length: segments, keys and lists.
#pragma once

#include <redux/redux.h>

#include "runtime/src/problem/binding.hpp"

namespace redux::core {

inline bool is_list(const redux_shape& given) {
  return given.layout == REDUX_LAYOUT_JOINED || given.layout == REDUX_LAYOUT_EACH;
}

inline bool is_ragged(const redux_shape& given) {
  return given.layout == REDUX_LAYOUT_SEGMENTS || given.layout == REDUX_LAYOUT_INDEXED ||
         given.layout == REDUX_LAYOUT_KEYS || is_list(given);
}

PlacedShape take_ragged(const redux_shape& given, const OpInfo& op, Order order);
LogicalShape take_logical_ragged(const redux_shape& given);

// Points a placement at the offsets, the index or the keys of a shape that is like its own.
void point_at_cuts(Placement& placement, const redux_shape& given);

}  // namespace redux::core
