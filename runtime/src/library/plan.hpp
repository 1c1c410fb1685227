// A problem with its kernels loaded. Running it finds the scratch memory that suits the call.
#pragma once

#include <array>

#include "runtime/src/problem/binding.hpp"
#include "runtime/src/scratch/callers_workspace.hpp"
#include "runtime/src/scratch/host_outputs.hpp"
#include "runtime/src/select/lookup.hpp"

namespace redux::core {

// What a call says besides its problem and its buffers. No config depends on it.
struct Extras {
  double ddof = 0;
  Placement placement;
  BoundMap map;
};

struct Plan {
  Problem problem;
  Config config;
  const Gpu* gpu;
  Kernel kernel;
  Kernel stateless_kernel;  // of stateless(config); null if it is yet to be compiled

  // With both its kernels loaded.
  Plan completed() const;

  // Of each output, the dtype that loses nothing of a user's operator, or else the usual one.
  // REDUX_DTYPE_AUTO for an output that the operator lacks.
  std::array<Dtype, 2> output_dtypes() const;

  // The context of `stream` must be current, on `on`. `workspace` may be null. With `host`, the
  // outputs go there on their way to the caller's memory.
  void run(const redux_buffers& given, const Extras& extras, CallersWorkspace* workspace,
           const Gpu& on, CUstream stream, HostOutputs* host = nullptr) const;
};

}  // namespace redux::core
