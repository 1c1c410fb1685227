// What a redux_workspace is: the caller's word that no graph of its calls runs twice at once, and
// perhaps the caller's memory.
#pragma once

#include <mutex>
#include <optional>

#include "runtime/src/cuda/context.hpp"
#include "runtime/src/scratch/workspace.hpp"

namespace redux::core {

class CallersWorkspace {
 public:
  // `memory` is null, or has Workspace::bytes.
  CallersWorkspace(void* memory, const Gpu& gpu) : memory_(memory), gpu_(gpu) {}

  const Gpu& gpu() const { return gpu_; }
  const void* memory() const { return memory_; }

  // The memory belongs to the first stream that asks, so no two calls can meet in it. It is cleared
  // on that stream, behind whatever wrote it there before. The stream must not be capturing.
  std::optional<Lease> lease(CUstream stream) {
    if (!memory_) return std::nullopt;
    const StreamId id = id_of(stream);
    std::unique_lock lock(mutex_);
    if (!workspace_) {
      workspace_.emplace(memory_, stream);
      owner_ = id;
    }
    if (owner_ != id) return std::nullopt;
    return Lease{std::move(lock), workspace_->scratch()};
  }

 private:
  void* memory_;
  const Gpu& gpu_;
  std::mutex mutex_;
  std::optional<Workspace> workspace_;
  StreamId owner_ = 0;
};

}  // namespace redux::core
