// The kernels that a call has loaded ahead of its runs, and why they were chosen.
#pragma once

#include <string>

#include "runtime/src/library/plan_range.hpp"

namespace redux::python {

struct Planned {
  // For every shape from the problem's up to `most`. A context of `gpu` must be current.
  Planned(core::Library& library, const core::Problem& least, const core::Shape& most,
          const core::Gpu& gpu)
      : range(library, least, most, gpu) {
    const core::Choice choice = library.plan(range.least(), gpu).second;
    config = to_json(choice.config);
    match = choice.match;
    source = choice.series ? choice.series->source : "";
    why = reason(choice);
  }

  core::PlanRange range;
  std::string config;
  core::Match match;
  std::string source;
  std::string why;
};

}  // namespace redux::python
