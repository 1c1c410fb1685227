#include "runtime/src/launch/stream_workspaces.hpp"

namespace redux::core {

std::optional<StreamWorkspaces::Lease> StreamWorkspaces::lease(const Target& target) {
  StreamId id = 0;
  REDUX_CU(StreamGetId, target.stream, &id);
  if (auto found = find(id)) return found;

  const std::lock_guard lock(assigning_);
  if (auto found = find(id)) return found;
  return assign(id, target);
}

std::optional<StreamWorkspaces::Lease> StreamWorkspaces::find(StreamId id) {
  for (std::size_t i = 0, used = used_; i < used; ++i) {
    if (owners_[i] != id) continue;
    std::unique_lock lock(slots_[i].mutex);
    if (owners_[i] == id) return Lease{std::move(lock), *slots_[i].workspace};
  }
  return std::nullopt;
}

std::optional<StreamWorkspaces::Lease> StreamWorkspaces::assign(StreamId id, const Target& target) {
  if (const std::size_t i = used_; i < capacity) {
    std::unique_lock lock(slots_[i].mutex);
    void* memory = arena_.allocate(Workspace::bytes, target.gpu);
    Workspace& workspace = slots_[i].workspace.emplace(memory, target.gpu, target.stream);
    owners_[i] = id;
    ++used_;
    return Lease{std::move(lock), workspace};
  }

  // Each look costs a copy from the GPU, so take only a few.
  constexpr int looks = 4;
  for (int look = 0; look < looks; ++look) {
    const std::size_t i = next_to_reclaim_++ % capacity;
    std::unique_lock lock(slots_[i].mutex, std::try_to_lock);
    if (!lock || !slots_[i].workspace->is_idle()) continue;
    owners_[i] = id;
    return Lease{std::move(lock), *slots_[i].workspace};
  }
  return std::nullopt;
}

}  // namespace redux::core
