// Seeded random rows, columns and segments, with their right answers. The templates meet them both
// on the host and on a GPU.
#pragma once

#include <gtest/gtest.h>

#include <random>

#include "runtime/src/launch/launch.hpp"
#include "tests/support/reference.hpp"

namespace redux::test {

using Bytes = std::vector<std::uint8_t>;

struct ShapedCase {
  core::Problem problem;
  std::uint64_t outer_stride = 0;
  std::uint64_t length_stride = 0;
  // Each array starts `skipped` bytes into its memory, and ends where that does.
  std::size_t skipped = 0;
  std::size_t other_skipped = 0;
  Bytes input;
  Bytes other;
  Bytes begins;
  Bytes ends;  // empty where `begins` has them too
  core::Dtype offset_dtype = REDUX_DTYPE_I32;
  unsigned ddof = 0;
  std::vector<Expected> expected;

  // Poisoned.
  Bytes blank_values() const;
  Bytes blank_seconds() const;  // empty if there is no second output
  testing::AssertionResult is_right(const Bytes& values, const Bytes& seconds) const;
};

// Of the family's layout, with up to about `most` elements, and at least one output. Segments may
// be unordered, overlap, run backward, or lie outside the input.
ShapedCase random_case(const core::Problem& family, std::uint64_t most, std::mt19937_64& random);

// Any launch arguments, for the same kernel.
core::Config with_random_launch(core::Config config, std::mt19937_64& random);

}  // namespace redux::test
