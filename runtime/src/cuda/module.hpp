// Loading a cubin and launching its kernels.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "runtime/src/cuda/driver.hpp"

namespace redux::core {

// Whether cubins from this major version of CUDA are old enough for the driver.
bool driver_loads(int cuda_major);
void check_driver_loads(int cuda_major);

// The named kernels of `image`, loaded into the current context. They serve every context and
// survive a device reset. They are never unloaded, so queued work and graphs always stay valid.
std::vector<CUkernel> load_kernels(std::span<const std::uint8_t> image,
                                   std::span<const std::string> names);

// The kernel as loaded in the current context, which this does if need be.
CUfunction function_of(CUkernel kernel);

// When a grid's blocks may start.
enum class Start {
  in_turn,   // once the kernel ahead has ended
  early,     // before that: a dependent launch
  together,  // all at once, so that they can wait for each other: a cooperative launch
};

struct Grid {
  unsigned blocks;
  unsigned block_size;
  Start start = Start::in_turn;
  unsigned shared_bytes = 0;  // dynamic
};

// `parameters` has the address of each.
void launch_with_parameters(CUkernel kernel, Grid grid, void** parameters, CUstream stream);

// For a kernel whose one parameter is a struct.
inline void launch_kernel(CUkernel kernel, Grid grid, const void* arguments, CUstream stream) {
  void* parameter = const_cast<void*>(arguments);
  launch_with_parameters(kernel, grid, &parameter, stream);
}

}  // namespace redux::core
