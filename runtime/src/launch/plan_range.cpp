#include "runtime/src/launch/plan_range.hpp"

#include <algorithm>

#include "runtime/src/model/nearness.hpp"

namespace redux::core {
namespace {

// A lone column looks like a row, and the kernels for columns serve it too.
Shape in_layout(Shape shape, Layout layout) {
  if (shape.layout == Layout::rows && layout == Layout::columns) shape.layout = layout;
  return shape;
}

}  // namespace

PlanRange::PlanRange(Library& library, const Problem& least, const Shape& most, const Gpu& gpu)
    : most_(in_layout(most, least.shape.layout)) {
  const Problem problem = least.at(in_layout(least.shape, most.layout));
  if (problem.shape.layout != most_.layout || !is_between(problem.shape, problem.shape, most_)) {
    refuse("a plan cannot range from {} up to {}; use one layout, and let no dimension shrink",
           shape_label(problem.shape), shape_label(most_));
  }
  std::vector<Shape> shapes = shapes_between(problem.shape, most_);
  if (problem.shape != most_) {
    std::ranges::copy_if(
        library.tuned_shapes(problem, gpu), std::back_inserter(shapes),
        [&](const Shape& shape) { return is_between(shape, problem.shape, most_); });
  }
  stops_.reserve(shapes.size());
  for (const Shape& shape : shapes) stops_.push_back(library.plan(problem.at(shape), gpu).first);
}

Plan PlanRange::at(Shape shape) const {
  const Shape& least = first().problem.shape;
  shape = in_layout(shape, least.layout);
  if (shape.layout != least.layout || !is_between(shape, least, most_)) {
    refuse("the plan is for {}{}, not for {}", shape_label(least),
           least == most_ ? "" : " up to " + shape_label(most_), shape_label(shape));
  }
  const Problem wanted = first().problem.at(shape);
  const auto remoteness = [&](const Plan& stop) {
    return std::pair(!is_in_reach(stop.problem.shape, stop.config, wanted),
                     distance(stop.problem.shape, wanted));
  };
  const Plan* nearest = &first();
  auto least_remote = remoteness(first());
  for (const Plan& stop : stops_) {
    if (const auto remote = remoteness(stop); remote < least_remote) {
      nearest = &stop;
      least_remote = remote;
    }
  }
  Plan plan = *nearest;
  plan.problem = wanted;
  return plan;
}

}  // namespace redux::core
