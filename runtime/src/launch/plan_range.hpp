// A plan for every shape in a range. All its kernels are loaded when it is made.
#pragma once

#include <vector>

#include "runtime/src/launch/library.hpp"

namespace redux::core {

class PlanRange {
 public:
  // From the problem's shape up to `most`. A context of `gpu` must be current.
  PlanRange(Library& library, const Problem& least, const Shape& most, const Gpu& gpu);

  // For the least shape.
  const Plan& first() const { return stops_.front(); }

  // With the config of the nearest stop. Refuses a shape that is out of the range.
  Plan at(Shape shape) const;

 private:
  Shape most_;
  std::vector<Plan> stops_;  // spread over the range, and at each tuned shape within it
};

}  // namespace redux::core
