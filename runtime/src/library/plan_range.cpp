#include "runtime/src/library/plan_range.hpp"

#include <algorithm>
#include <iterator>
#include <tuple>

#include "runtime/src/library/advice.hpp"
#include "runtime/src/select/nearness.hpp"

namespace redux::core {
namespace {

// A lone column looks like a row, and the kernels for columns serve it too.
Shape in_layout(Shape shape, Layout layout) {
  if (shape.layout == Layout::rows && layout == Layout::columns) shape.layout = layout;
  return shape;
}

}  // namespace

PlanRange::PlanRange(Library& library, const Problem& least, const Shape& most, const Gpu& gpu)
    : most_(in_layout(most, least.shape.layout)),
      demand_(library.demand()),
      recorder_(library.recorder()) {
  const Problem problem = least.at(in_layout(least.shape, most.layout));
  if (problem.shape.layout != most_.layout || !is_between(problem.shape, problem.shape, most_)) {
    refuse("a plan cannot range from {} up to {}; use one layout, and let no dimension shrink",
           shape_label(problem.shape), shape_label(most_));
  }
  const auto plan_end = [&](const Problem& end) {
    if (recorder_) recorder_->add(end);
    return library.plan(end, gpu).first;
  };
  stops_.push_back(plan_end(problem).completed());
  if (problem.shape == most_) return;
  stops_.push_back(plan_end(problem.at(most_)));

  std::set<Shape> shapes = library.tuned_shapes(problem, gpu);
  std::erase_if(shapes,
                [&](const Shape& shape) { return !is_between(shape, problem.shape, most_); });
  std::ranges::copy(shapes_between(problem.shape, most_), std::inserter(shapes, shapes.end()));
  for (const Shape& shape : shapes) {
    try {
      stops_.push_back(library.plan(problem.at(shape), gpu).first);
    } catch (const Error& error) {
      if (error.status() != REDUX_ERROR_NOT_TUNED) throw;
    }
  }
}

const Plan& PlanRange::only() const {
  if (least().shape != most_) refuse("the plan is for {}; give each run its shape", label());
  return stops_.front();
}

const Plan& PlanRange::at(Shape shape) const {
  const Problem wanted = least().at(in_layout(shape, most_.layout));
  return recent_.get(wanted, *stops_.front().gpu, [&] { return from_nearest(wanted); });
}

Plan PlanRange::from_nearest(const Problem& wanted) const {
  const Shape& shape = wanted.shape;
  if (shape.layout != most_.layout ||
      !(shape.outputs() == 0 || is_between(shape, least().shape, most_))) {
    refuse("the plan is for {}, not for {}", label(), shape_label(shape));
  }
  if (recorder_) recorder_->add(wanted);

  const auto remoteness = [&](const Plan& stop) {
    return std::tuple(stop.problem != wanted, !is_in_reach(stop.problem.shape, stop.config, wanted),
                      distance(stop.problem.shape, wanted));
  };
  Plan plan = stops_.front();
  auto least_remote = remoteness(plan);
  for (const Plan& stop : stops_) {
    if (const auto remote = remoteness(stop); remote < least_remote) {
      plan = stop;
      least_remote = remote;
    }
  }
  const auto& [is_inexact, is_out_of_reach, apart] = least_remote;
  if (demand_ != REDUX_DEMAND_ANY && !shape.is_empty() && is_inexact &&
      (demand_ == REDUX_DEMAND_SAME_SHAPE || is_out_of_reach)) {
    fail_demand(demand_, wanted, plan.gpu->model,
                "the plan's nearest is " + shape_label(plan.problem.shape));
  }
  plan.problem = wanted;
  return plan;
}

std::string PlanRange::label() const {
  const Shape& shape = least().shape;
  return shape_label(shape) + (shape == most_ ? "" : " up to " + shape_label(most_));
}

}  // namespace redux::core
