// Takes in a caller's redux_shape.
#pragma once

#include "runtime/src/problem/binding.hpp"
#include "runtime/src/problem/op.hpp"
#include "runtime/src/problem/placement.hpp"

namespace redux::core {

// Refuses a shape that is too large, a pitch that makes rows overlap, and offsets of another type.
PlacedShape take_shape(const redux_shape* given, const OpInfo& op, Order order = Order::any);

// The same before its canonical form, which for a map depends on the operands too.
LogicalShape take_logical_shape(const redux_shape* given);

}  // namespace redux::core
