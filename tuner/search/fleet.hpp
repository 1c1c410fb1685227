// A tuning run on several GPUs at once.
#pragma once

#include <vector>

#include "tuner/search/job.hpp"

namespace redux::tuner {

struct Assignment {
  const Gpu* gpu;
  std::vector<Problem> problems;
};

// Each model gets every problem once, shared among its cards.
std::vector<Assignment> assign(const std::vector<Problem>& problems,
                               const std::vector<const Gpu*>& gpus);

// The observer is called by one thread at a time. If a GPU fails, the others finish their work
// before its error is thrown.
void tune_fleet(const Job& job, const std::vector<Assignment>& assignments,
                const Observer& observer);

}  // namespace redux::tuner
