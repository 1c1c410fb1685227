// Finds the code for a config, and loads each kernel once for the whole process.
#pragma once

#include "runtime/src/launch/launch.hpp"
#include "runtime/src/select/catalog.hpp"

namespace redux::core {

// The stored cubins that can serve the config, given a driver that is new enough: fresh before
// stale, then the nearest architecture, then the oldest CUDA.
std::vector<const db::Cubin*> stored_cubins(const Problem& problem, const Config& config,
                                            const Catalog& catalog, int arch);

// Takes the first that loads of: a stored cubin made from today's source; the compile cache or
// NVRTC; a stored cubin made from other source, for the same kernel ABI. A context of `gpu` must be
// current.
Kernel obtain_kernel(const Problem& problem, const Config& config, const Catalog& catalog,
                     const Gpu& gpu, bool may_compile);

// Compiles side by side, and loads, those of the configs' kernels and twins that no table has. It
// leaves any failure for obtain_kernel() to meet, and takes only the first few of very many.
void preload_kernels(const Problem& problem, const std::vector<Config>& configs,
                     const Catalog& catalog, const Gpu& gpu);

}  // namespace redux::core
