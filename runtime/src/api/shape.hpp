// Takes in a caller's redux_shape.
#pragma once

#include "runtime/src/problem/op.hpp"
#include "runtime/src/problem/placement.hpp"

namespace redux::core {

// Refuses a shape that is too large, a pitch that makes rows overlap, and offsets of another type.
PlacedShape take_shape(const redux_shape* given, const OpInfo& op);

}  // namespace redux::core
