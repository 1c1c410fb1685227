// Device memory that a graph or a caller holds, on one GPU. It comes back here rather than being
// freed, because a graph lets go of it in a callback that may not call CUDA.
#pragma once

#include <cstddef>
#include <deque>
#include <map>
#include <memory>
#include <mutex>

#include "runtime/src/launch/arena.hpp"
#include "runtime/src/launch/workspace.hpp"

namespace redux::core {

// It must outlive all that it hands out. Both methods work during a capture, and what they return
// is ready for any stream.
class Recycler {
 public:
  explicit Recycler(Arena& arena) : arena_(arena) {}

  // Only for a graph to hold: it is handed out again as soon as it is let go of.
  std::shared_ptr<void> partials(std::size_t bytes, const Gpu& gpu);

  // May be let go of with work queued.
  std::shared_ptr<Workspace> workspace(const Gpu& gpu);

 private:
  void* take_spare_partials(std::size_t bytes);
  Workspace* take_idle_workspace();
  void put_back(Workspace* workspace);

  Arena& arena_;
  std::mutex mutex_;  // never held during a call of CUDA
  std::multimap<std::size_t, void*> spare_partials_;
  std::deque<Workspace*> spare_workspaces_;
};

// Keeps `resource` alive until the graph, its clones and instances, and their launches have ended.
void tie_to_graph(CUgraph graph, std::shared_ptr<void> resource);

}  // namespace redux::core
