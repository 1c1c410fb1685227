// Inputs that break reductions, for any operator and dtype. The templates meet them both on the
// host and on a GPU.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/support/reference.hpp"
#include "tuner/measure/dataset.hpp"

namespace redux::test {

struct Case {
  std::string name;
  core::Problem problem;
  unsigned offset;  // elements from an address aligned to 16 bytes
  std::vector<std::uint8_t> bytes;
  Expected expected;
};

// Every sum among them is exact in any order. `length` should span several tiles.
std::vector<Case> cases_for(const core::Problem& problem, std::uint64_t length);

// `answer` has the accumulator's dtype.
testing::AssertionResult is_right(const Case& given, const tuner::Answer& answer);

}  // namespace redux::test
