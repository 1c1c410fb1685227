// Device memory in which the calls of one stream keep their state and partials, one after another.
#pragma once

#include <cstddef>
#include <memory>
#include <mutex>

#include "runtime/src/launch/launch.hpp"

namespace redux::core {

// It does not own its memory.
class Workspace {
 public:
  static constexpr std::size_t bytes = sizeof(kernel::Workspace) + alignof(kernel::Workspace);

  // Takes `bytes` bytes at any alignment, and clears them on `stream`.
  Workspace(void* memory, CUstream stream) {
    std::size_t space = bytes;
    memory_ = static_cast<kernel::Workspace*>(
        std::align(alignof(kernel::Workspace), sizeof(kernel::Workspace), memory, space));
    REDUX_CU(MemsetD8Async, to_address(&memory_->state), 0, sizeof(kernel::State), stream);
  }

  Scratch scratch(kernel::Receipt receipt = {}) const {
    return {memory_->partials, &memory_->state, receipt};
  }

 private:
  kernel::Workspace* memory_;
};

// One call's use of a workspace. It is held through all the call's launches, since two threads can
// share a stream.
struct Lease {
  std::unique_lock<std::mutex> lock;
  Scratch scratch;
};

}  // namespace redux::core
