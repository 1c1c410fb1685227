// Checks a caller's buffers, so that no launch can fault on them or overwrite what it reads.
#pragma once

#include "runtime/src/library/plan.hpp"

namespace redux::core {

// `workspace` may be null.
Reduction check_buffers(const redux_buffers& given, const Placement& placement, const Plan& plan,
                        const CallersWorkspace* workspace, const Target& target);

}  // namespace redux::core
