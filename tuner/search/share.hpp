// Splits problems among GPUs or a scheduler's tasks.
#pragma once

#include <cstddef>
#include <vector>

#include "tuner/trial.hpp"

namespace redux::tuner {

struct Shard {
  std::size_t index = 0;  // from 0
  std::size_t count = 1;
};

// About proportional to the time that tuning the problem takes, or surveying the family.
double work_of(const Problem& problem);

// An unbroken run of the sorted problems, so that neighbouring sizes share leaders and kernels. It
// depends on nothing else, so tasks that never meet cover each problem once. It may be empty.
std::vector<Problem> share_of(const std::vector<Problem>& problems, Shard shard);

}  // namespace redux::tuner
