// Checks a caller's buffers, so that no launch can fault on them or overwrite what it reads.
#pragma once

#include "runtime/src/library/plan.hpp"

namespace redux::core {

// Where a call runs, and what memory it has besides its arrays.
struct Setting {
  const Target& target;
  const CallersWorkspace* workspace;  // may be null
  HostOutputs* host;                  // null unless the outputs are in host memory
};

Reduction check_buffers(const redux_buffers& given, const Extras& extras, const Plan& plan,
                        const Setting& setting);

}  // namespace redux::core
