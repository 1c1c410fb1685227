// Inputs that break reductions, for any operator and dtype. The templates meet them both on the
// host and on a GPU.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "tests/support/reference.hpp"

namespace redux::test {

struct Case {
  std::string name;
  core::Problem problem;
  unsigned offset;  // elements from an address aligned to 16 bytes
  std::vector<std::uint8_t> bytes;
  // The second input, if there is one.
  unsigned other_offset = 0;
  std::vector<std::uint8_t> other_bytes;
  double ddof = 0;
  Expected expected;
};

// `length` should span several tiles.
std::vector<Case> cases_for(const core::Problem& problem, std::uint64_t length);

testing::AssertionResult is_right(const Case& given, const tuner::Answer& answer);

}  // namespace redux::test
