// A run on several GPUs at once.
#pragma once

#include <vector>

#include "tuner/search/compile_pool.hpp"
#include "tuner/search/job.hpp"

namespace redux::tuner {

struct Assignment {
  const Gpu* gpu;
  std::vector<Problem> problems;
};

// Each model gets every problem once, shared among its cards.
std::vector<Assignment> assign(const std::vector<Problem>& problems,
                               const std::vector<const Gpu*>& gpus);

// What one GPU does with its share: tune() or survey().
using Work = void (*)(const Job&, const std::vector<Problem>&, const Gpu&, CompilePool&,
                      const Observer&);

// The observer is called by one thread at a time. If a GPU fails, the others finish their work
// before its error is thrown.
void run_fleet(Work work, const Job& job, const std::vector<Assignment>& assignments,
               const Observer& observer);

}  // namespace redux::tuner
