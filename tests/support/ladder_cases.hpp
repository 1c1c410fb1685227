// What every step of the ladder must get right, on the host and on a GPU.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <random>
#include <vector>

#include "tuner/ladder/steps.hpp"

namespace redux::test {

inline auto every_ladder_step() {
  return testing::Range<std::size_t>(0, tuner::ladder::steps.size());
}

inline std::string ladder_step_name(const testing::TestParamInfo<std::size_t>& test) {
  return std::string(tuner::ladder::steps.at(test.param).name);
}

// Small whole numbers, whose sum is exact in any order. None is zero, so each one counts, and all
// are negative, so a maximum that starts from zero shows.
inline std::vector<float> negative_numbers(std::size_t size) {
  std::mt19937 random(size);
  std::vector<float> numbers(size);
  for (float& number : numbers) number = -2 - float(random() % 50);
  if (size > 0) numbers[size % 2 == 0 ? random() % size : size - 1] = -1;
  return numbers;
}

using Reduce = std::function<float(const tuner::Rung&, const std::vector<float>&)>;

// The sizes lie around a warp, a block and two blocks, and `largest` should need several passes.
inline void expect_right_answers(const tuner::Rung& rung, std::size_t largest,
                                 const Reduce& reduce) {
  const bool is_max = tuner::ladder::step_of(rung).op == REDUX_OP_MAX;
  SCOPED_TRACE(fmt::format("blocks of {}", rung.block_size));
  EXPECT_EQ(reduce(rung, {13, 27, 15, 14, 33, 2, 24, 6}), is_max ? 33 : 134);
  EXPECT_EQ(reduce(rung, {}), is_max ? -INFINITY : 0);

  const std::size_t block = rung.block_size;
  for (const std::size_t size : {1UL, 33UL, block - 1, block + 1, 2 * block + 2, largest}) {
    const std::vector<float> numbers = negative_numbers(size);
    EXPECT_EQ(reduce(rung, numbers),
              is_max ? std::ranges::max(numbers) : std::reduce(numbers.begin(), numbers.end()))
        << size << " elements";
  }
}

}  // namespace redux::test
