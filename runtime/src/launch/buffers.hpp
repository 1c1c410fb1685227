// Checks a caller's buffers, so that no launch can fault on them.
#pragma once

#include "runtime/src/launch/launch.hpp"

namespace redux::core {

Buffers check_buffers(const redux_buffers& given, const Placement& placement,
                      const Problem& problem, const Target& target);

}  // namespace redux::core
