// A problem with its kernels loaded. Running it finds the scratch memory that suits the call.
#pragma once

#include <memory>

#include "runtime/src/launch/workspace.hpp"
#include "runtime/src/model/lookup.hpp"

namespace redux::core {

// What a call says besides its problem and its buffers. No config depends on it.
struct Extras {
  unsigned ddof = 0;
  Placement placement;
};

struct Plan {
  Problem problem;
  Config config;
  const Gpu* gpu;
  Kernel kernel;
  Kernel stateless_kernel;  // of stateless(config)

  // The context of `stream` must be current, on `on`. `workspace` may be null.
  void run(const redux_buffers& given, const Extras& extras,
           const std::shared_ptr<Workspace>& workspace, const Gpu& on, CUstream stream) const;
};

}  // namespace redux::core
