// The workspaces that the library keeps for streams, on one GPU.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

#include "runtime/src/launch/arena.hpp"
#include "runtime/src/launch/workspace.hpp"

namespace redux::core {

class StreamWorkspaces {
 public:
  static constexpr std::size_t capacity = 128;

  explicit StreamWorkspaces(Arena& arena) : arena_(arena) {}

  // Held through all the launches of a call, since two threads can share a stream.
  struct Lease {
    std::unique_lock<std::mutex> lock;
    Workspace& workspace;
  };

  // After a stream's first use, this takes only that stream's lock. Empty when every workspace
  // belongs to another stream, and none was found idle. The stream must not be capturing.
  std::optional<Lease> lease(const Target& target);

 private:
  // A stream's id, unlike its handle, is never reused.
  using StreamId = unsigned long long;

  struct Slot {
    std::mutex mutex;
    std::optional<Workspace> workspace;
  };

  std::optional<Lease> find(StreamId id);
  std::optional<Lease> assign(StreamId id, const Target& target);

  Arena& arena_;
  std::array<std::atomic<StreamId>, capacity> owners_{};  // each changes under its slot's mutex
  std::array<Slot, capacity> slots_;
  std::atomic<std::size_t> used_ = 0;
  std::mutex assigning_;
  std::size_t next_to_reclaim_ = 0;
};

}  // namespace redux::core
