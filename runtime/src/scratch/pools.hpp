// The device memory that the process keeps on each GPU. It belongs to no plan or library, so work
// and graphs outlive those.
#pragma once

#include <vector>

#include "runtime/src/scratch/recycler.hpp"
#include "runtime/src/scratch/stream_workspaces.hpp"

namespace redux::core {

struct Pools {
  Arena arena;
  StreamWorkspaces streams{arena};
  Recycler recycler{arena};
};

inline Pools& pools_of(const Gpu& gpu) {
  // Never freed: work may be in flight at exit, and CUDA may not be called by then.
  static auto& all = *new std::vector<Pools>(gpus().size());
  return all[gpu.ordinal];
}

}  // namespace redux::core
