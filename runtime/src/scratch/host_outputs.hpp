// Brings a call's results to host memory with no copy call: the kernel writes them to pinned
// buffers, which the library keeps from one call to the next.
#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "runtime/src/cuda/driver.hpp"

namespace redux::core {

class HostOutputs {
 public:
  // With `may_poll`, it need not wait for the kernel's end, since that reads none of the caller's
  // memory after its last result. The stream's context must be current for as long as this lives.
  HostOutputs(CUstream stream, bool may_poll);
  HostOutputs(const HostOutputs&) = delete;
  HostOutputs& operator=(const HostOutputs&) = delete;
  ~HostOutputs();

  // The GPU's address of a buffer for these bytes, which the kernel stores `width` at a time.
  void* stand_in_for(void* memory, std::size_t bytes, std::size_t width);

  // Waits for the call that has been launched, and hands its results over. Throws if the GPU
  // faults.
  void deliver();

 private:
  class Buffer;
  class Spares;

  struct Output {
    void* memory;
    std::size_t bytes;
    std::size_t width;
    std::unique_ptr<Buffer> buffer;
  };

  bool is_polled() const;
  bool has_arrived() const;

  CUstream stream_;
  bool may_poll_;
  bool is_delivered_ = false;
  std::size_t bytes_ = 0;
  std::vector<Output> outputs_;
};

}  // namespace redux::core
