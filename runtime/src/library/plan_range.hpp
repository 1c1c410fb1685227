// A plan for every shape in a range. All its kernels are loaded when it is made.
#pragma once

#include <vector>

#include "runtime/src/library/library.hpp"

namespace redux::core {

class PlanRange {
 public:
  // From the problem's shape up to `most`. A context of `gpu` must be current.
  PlanRange(Library& library, const Problem& least, const Shape& most, const Gpu& gpu);

  // For a run that names no shape. Refuses it if there is a choice.
  const Plan& only() const;

  // With the config of the nearest stop. Refuses a shape that is out of the range, or that falls
  // short of the library's demand. It stands until the thread's next call.
  const Plan& at(Shape shape) const;

  const Plan& first() const { return stops_.front(); }
  const Problem& least() const { return first().problem; }

 private:
  Plan from_nearest(const Problem& wanted) const;
  std::string label() const;

  Shape most_;
  Demand demand_;
  std::shared_ptr<Recorder> recorder_;  // may be null
  std::vector<Plan> stops_;  // at both ends, at each tuned shape, and spread between them
  RecentPlans recent_;
};

}  // namespace redux::core
