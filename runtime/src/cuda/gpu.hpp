// The GPUs of this machine. Asking about them creates no context.
#pragma once

#include <cstddef>
#include <vector>

#include "runtime/src/cuda/driver.hpp"
#include "runtime/src/problem/problem.hpp"

namespace redux::core {

struct Gpu {
  int ordinal;
  CUdevice handle;
  Device model;
  int threads_per_sm;
  int threads_per_block;  // this and the next two are only in rated_gpus()
  int warp_size;
  int clock_khz;
  bool drives_display;
  bool has_memory_pools;
  bool has_virtual_memory;
  bool shares_page_tables;  // with the host, so that it reaches ordinary host memory
};

// By ordinal, and never empty. They stay in place for the life of the process.
const std::vector<Gpu>& gpus();

// The same with what only the tuner needs. The rates take a millisecond a GPU to ask for.
const std::vector<Gpu>& rated_gpus();

// Where the GPU's compute mode forbids it, the error names the mode.
CUcontext retain_primary_context(const Gpu& gpu);

}  // namespace redux::core
