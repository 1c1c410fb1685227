// The families that a survey covers, and the shapes at which it looks at them.
#pragma once

#include <vector>

#include "tuner/trial.hpp"

namespace redux::tuner {

// One for each kind of kernel that needs a portfolio of its own. Lookup lends their predictors to
// the other families of the same element and accumulator widths.
std::vector<Problem> usual_families();

enum class Purpose {
  fitting,
  judging,
  imagining,  // these are never timed, and so may be far larger
};

// However few are taken, they are spread evenly by ratio, over the length of a run and over the
// size, from what hardly occupies the GPU to what leaves it bound by memory. Each purpose has its
// own. One in five of those for fitting is a large input of very short runs: that corner is small,
// but a wrong kernel there takes three times as long.
std::vector<Problem> spread_of_shapes(const Problem& family, Purpose purpose, std::size_t count,
                                      const Device& device);

}  // namespace redux::tuner
