// Finds the code for a config, and loads each kernel once for the whole process.
#pragma once

#include "runtime/src/launch/launch.hpp"
#include "runtime/src/model/catalog.hpp"

namespace redux::core {

// Takes the first that loads of: a stored cubin made from today's templates; the compile cache or
// NVRTC; a stored cubin made from other templates. A context of `gpu` must be current.
Kernel obtain_kernel(const Problem& problem, const Config& config, const Catalog& catalog,
                     const Gpu& gpu);

}  // namespace redux::core
