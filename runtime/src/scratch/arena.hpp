// Device memory that the library keeps for good, on one GPU. It survives a device reset.
#pragma once

#include <cstddef>
#include <mutex>

#include "runtime/src/cuda/gpu.hpp"

namespace redux::core {

class Arena {
 public:
  // Aligned to 256 bytes, and ready for any stream. It works during a capture.
  void* allocate(std::size_t bytes, const Gpu& gpu);

 private:
  std::mutex mutex_;
  char* next_ = nullptr;
  std::size_t left_ = 0;
};

}  // namespace redux::core
