// A problem with its kernels loaded. Running it finds the scratch memory that suits the call.
#pragma once

#include <array>

#include "runtime/src/scratch/callers_workspace.hpp"
#include "runtime/src/select/lookup.hpp"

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

  // Of each output, the dtype that loses nothing of a user's operator, or else the usual one.
  // REDUX_DTYPE_AUTO for an output that the operator lacks.
  std::array<Dtype, 2> output_dtypes() const;

  // The context of `stream` must be current, on `on`. `workspace` may be null.
  void run(const redux_buffers& given, const Extras& extras, CallersWorkspace* workspace,
           const Gpu& on, CUstream stream) const;
};

}  // namespace redux::core
