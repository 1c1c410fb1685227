#include "runtime/src/scratch/stream_workspaces.hpp"

#include <utility>

namespace redux::core {

std::optional<Lease> StreamWorkspaces::lease(const Target& target) {
  const StreamId id = id_of(target.stream);
  if (auto found = find(id)) return found;

  const std::lock_guard lock(assigning_);
  if (auto found = find(id)) return found;
  if (used_ < capacity) return add(id, target);
  if (misses_until_reading_ > 0) --misses_until_reading_;
  if (auto taken = take_over(id); taken || misses_until_reading_ > 0) return taken;
  read_receipts();
  return take_over(id);
}

Lease StreamWorkspaces::lease_of(std::size_t slot, std::unique_lock<std::mutex> lock) {
  if (slot < kept) return {std::move(lock), slots_[slot].workspace->scratch()};
  // Not 1, 2, 3: the receipts' memory is never cleared, and may well hold those.
  constexpr std::uint64_t stride = 0x9e3779b97f4a7c15;
  const kernel::Receipt receipt{receipts_ + (slot - kept), slots_[slot].last_receipt += stride};
  return {std::move(lock), slots_[slot].workspace->scratch(receipt)};
}

std::optional<Lease> StreamWorkspaces::find(StreamId id) {
  for (std::size_t slot = 0, used = used_; slot < used; ++slot) {
    if (owners_[slot] != id) continue;
    std::unique_lock lock(slots_[slot].mutex);
    if (owners_[slot] == id) return lease_of(slot, std::move(lock));
  }
  return std::nullopt;
}

Lease StreamWorkspaces::add(StreamId id, const Target& target) {
  const std::size_t slot = used_;
  if (slot == kept && !receipts_) {
    receipts_ = static_cast<kernel::u64*>(arena_.allocate(sizeof receipts_seen_, target.gpu));
  }
  std::unique_lock lock(slots_[slot].mutex);
  slots_[slot].workspace.emplace(arena_.allocate(Workspace::bytes, target.gpu), target.stream);
  owners_[slot] = id;
  ++used_;
  return lease_of(slot, std::move(lock));
}

std::optional<Lease> StreamWorkspaces::take_over(StreamId id) {
  for (std::size_t slot = kept; slot < capacity; ++slot) {
    // A receipt tells nothing more once it has been looked at.
    const kernel::u64 seen = std::exchange(receipts_seen_[slot - kept], 0);
    if (seen == 0) continue;
    std::unique_lock lock(slots_[slot].mutex, std::try_to_lock);
    if (!lock || seen != slots_[slot].last_receipt) continue;
    owners_[slot] = id;
    return lease_of(slot, std::move(lock));
  }
  return std::nullopt;
}

// It takes as long as three calls, so while the GPU is behind, most misses do without it.
void StreamWorkspaces::read_receipts() {
  misses_until_reading_ = 16;
  const SideStream side;
  REDUX_CU(MemcpyDtoHAsync, receipts_seen_.data(), to_address(receipts_), sizeof receipts_seen_,
           side.get());
  side.wait();
}

}  // namespace redux::core
