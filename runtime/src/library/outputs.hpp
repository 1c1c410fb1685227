// The outputs of one result: settles their dtypes, and finds where the kernel is to write them.
#pragma once

#include "runtime/src/library/buffers.hpp"
#include "runtime/src/library/region.hpp"

namespace redux::core {

struct OutputRegions {
  // `plain` is the plan's problem, or for a map, the plain call whose dtypes this result has.
  OutputRegions(const redux_result& given, const Problem& plain, const Plan& plan,
                const Placement& placement);

  Reduction::Outputs on(const Setting& setting, const Placement& placement) const;

  Region value;
  Region second;
};

// Where the kernel writes the element that lies `shift` from the caller's pointer.
void* output_address(const Region& output, const Setting& setting, std::int64_t shift = 0);

// Unless their elements take turns, as the fields of an array of pairs do.
void require_apart(const Region& output, const Region& other, const Placement& placement);

}  // namespace redux::core
