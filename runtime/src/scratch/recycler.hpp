// Device memory that graphs hold, on one GPU. It comes back here rather than being freed, because a
// graph lets go of it in a callback that may not call CUDA.
#pragma once

#include <cstddef>
#include <map>
#include <mutex>

#include "runtime/src/scratch/arena.hpp"

namespace redux::core {

// It must outlive all that it hands out.
class Recycler {
 public:
  explicit Recycler(Arena& arena) : arena_(arena) {}

  // Memory for a graph that is being captured. It is the graph's until the graph, its clones and
  // instances, and their launches have ended.
  char* lend_to(CUgraph graph, std::size_t bytes, const Gpu& gpu);

 private:
  struct Loan;

  void* take_spare(std::size_t bytes);

  Arena& arena_;
  std::mutex mutex_;  // never held during a call of CUDA
  std::multimap<std::size_t, void*> spares_;
};

}  // namespace redux::core
