#include "runtime/src/launch/recycler.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "runtime/src/cuda/context.hpp"

namespace redux::core {

std::shared_ptr<void> Recycler::partials(std::size_t bytes, const Gpu& gpu) {
  const std::size_t rounded = std::bit_ceil(std::max<std::size_t>(bytes, 512));
  void* memory = take_spare_partials(rounded);
  if (!memory) memory = arena_.allocate(rounded, gpu);
  return {memory, [this, rounded](void* returned) {
            const std::lock_guard lock(mutex_);
            spare_partials_.emplace(rounded, returned);
          }};
}

std::shared_ptr<Workspace> Recycler::workspace(const Gpu& gpu) {
  Workspace* workspace = take_idle_workspace();
  if (!workspace) {
    const SideStream side;
    auto fresh =
        std::make_unique<Workspace>(arena_.allocate(Workspace::bytes, gpu), gpu, side.get());
    side.wait();
    workspace = fresh.release();
  }
  return {workspace, [this](Workspace* returned) { put_back(returned); }};
}

void* Recycler::take_spare_partials(std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  const auto spare = spare_partials_.extract(bytes);
  return spare ? spare.mapped() : nullptr;
}

// One at a time, the oldest first, so that other threads find the rest meanwhile.
Workspace* Recycler::take_idle_workspace() {
  std::unique_lock lock(mutex_);
  for (std::size_t looks = spare_workspaces_.size(); looks > 0 && !spare_workspaces_.empty();
       --looks) {
    Workspace* spare = spare_workspaces_.front();
    spare_workspaces_.pop_front();
    lock.unlock();
    if (spare->is_idle()) return spare;
    lock.lock();
    spare_workspaces_.push_back(spare);
  }
  return nullptr;
}

void Recycler::put_back(Workspace* workspace) {
  const std::lock_guard lock(mutex_);
  spare_workspaces_.push_back(workspace);
}

void tie_to_graph(CUgraph graph, std::shared_ptr<void> resource) {
  using Holder = std::shared_ptr<void>;
  auto holder = std::make_unique<Holder>(std::move(resource));
  const CUhostFn let_go = [](void* held) { delete static_cast<Holder*>(held); };
  CUuserObject object = nullptr;
  REDUX_CU(UserObjectCreate, &object, holder.get(), let_go, 1, CU_USER_OBJECT_NO_DESTRUCTOR_SYNC);
  [[maybe_unused]] const Holder* now_the_objects = holder.release();

  const CUresult result =
      driver().GraphRetainUserObject(graph, object, 1, CU_GRAPH_USER_OBJECT_MOVE);
  if (result != CUDA_SUCCESS) driver().UserObjectRelease(object, 1);
  check(result, "cuGraphRetainUserObject");
}

}  // namespace redux::core
