// Loading a cubin and launching its kernels.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/src/cuda/driver.hpp"

namespace redux::core {

// Throws if cubins from this major version of CUDA are too new for the driver.
void check_driver_loads(int cuda_major);

// The named kernels of `image`, loaded into the current context. They serve every context and
// survive a device reset. They are never unloaded, so queued work and graphs always stay valid.
std::vector<CUkernel> load_kernels(std::span<const std::uint8_t> image,
                                   std::span<const std::string> names);

// The kernel as loaded in the current context, which this does if need be.
CUfunction function_of(CUkernel kernel);

struct Grid {
  unsigned blocks;
  unsigned block_size;
  bool is_dependent = false;  // may start before the kernel ahead of it has ended
};

// For a kernel whose one parameter is a struct.
void launch_kernel(CUkernel kernel, Grid grid, const void* arguments, CUstream stream);

}  // namespace redux::core
