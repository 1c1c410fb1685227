// Seeded random rows, columns, segments and views, with their right answers. The templates meet
// them both on the host and on a GPU.
#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <random>

#include "runtime/src/launch/launch.hpp"
#include "tests/support/random_view.hpp"
#include "tests/support/reference.hpp"

namespace redux::test {

using Bytes = std::vector<std::uint8_t>;

// An array that ends where its memory does.
struct Stored {
  Bytes memory;
  std::size_t skipped = 0;  // bytes before the address that a caller would pass
};

struct ShapedCase {
  core::Problem problem;
  core::Placement placement;  // but for the addresses of its offsets
  std::optional<RandomView> view;
  std::vector<std::uint64_t> row_sizes;  // of segments of rows
  std::vector<std::int64_t> row_strides;
  std::array<Stored, kernel::max_inputs> operands;
  Stored begins;
  Stored ends;  // empty where `begins` has them too
  core::Dtype offset_dtype = REDUX_DTYPE_I32;
  double ddof = 0;
  std::vector<Expected> expected;
  std::vector<std::int64_t> places;  // of each of those

  // The values or the second outputs, poisoned. Empty if there are none.
  Stored blank(std::size_t output) const;
  testing::AssertionResult is_right(std::array<Stored, 2> outputs) const;
};

inline core::Order order_for(const core::Problem& family) {
  return core::order_for(family.op, family.dtype, family.mode);
}

// Of the family's layout, with up to about `most` elements, and at least one output. Segments may
// be unordered, overlap, run backward, or lie outside the input.
ShapedCase random_case(const core::Problem& family, std::uint64_t most, std::mt19937_64& random);

ShapedCase flat_case(const core::Problem& family, std::uint64_t length, std::mt19937_64& random);

// A view, whichever layout it comes to.
ShapedCase random_view_case(const core::Problem& family, std::uint64_t most,
                            std::mt19937_64& random);

// Any launch arguments, for the same kernel.
core::Config with_random_launch(core::Config config, std::mt19937_64& random);

}  // namespace redux::test
