// Takes in a caller's redux_shape.
#pragma once

#include "runtime/src/strategies/geometry.hpp"

namespace redux::core {

struct PlacedShape {
  Shape shape;
  Placement placement;
};

// Refuses a shape that is too large, strides that make rows overlap, and offsets of another type.
PlacedShape take_shape(const redux_shape* given);

}  // namespace redux::core
