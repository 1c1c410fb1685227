// The workspaces that the library keeps for streams, on one GPU.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <optional>

#include "runtime/src/cuda/context.hpp"
#include "runtime/src/scratch/arena.hpp"
#include "runtime/src/scratch/workspace.hpp"

namespace redux::core {

// The first streams keep theirs for good. The other workspaces pass from stream to stream, so each
// call in them leaves a receipt as it ends. We ask the receipts and not the stream, which may be
// gone. An event would tell as well, but costs each call a microsecond, and dies in a device reset.
class StreamWorkspaces {
 public:
  static constexpr std::size_t kept = 64;
  static constexpr std::size_t passed_on = 64;
  static constexpr std::size_t capacity = kept + passed_on;

  explicit StreamWorkspaces(Arena& arena) : arena_(arena) {}

  // While a stream has a workspace, this takes only that one's lock. Empty when every workspace
  // belongs to another stream, and none was found idle. The stream must not be capturing.
  std::optional<Lease> lease(const Target& target);

 private:
  struct Slot {
    std::mutex mutex;
    std::optional<Workspace> workspace;
    std::uint64_t last_receipt = 0;
  };

  Lease lease_of(std::size_t slot, std::unique_lock<std::mutex> lock);
  std::optional<Lease> find(StreamId id);
  Lease add(StreamId id, const Target& target);
  std::optional<Lease> take_over(StreamId id);
  void read_receipts();

  Arena& arena_;
  std::array<std::atomic<StreamId>, capacity> owners_{};  // each changes under its slot's mutex
  std::array<Slot, capacity> slots_;
  std::atomic<std::size_t> used_ = 0;
  kernel::u64* receipts_ = nullptr;  // on the GPU, side by side, so that one copy reads them all

  std::mutex assigning_;  // over what follows
  std::array<kernel::u64, passed_on> receipts_seen_{};
  std::size_t misses_until_reading_ = 0;
};

}  // namespace redux::core
