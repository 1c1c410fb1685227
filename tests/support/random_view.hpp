// Seeded random views, and where their elements lie, worked out with no canonical form.
#pragma once

#include <vector>

#include "runtime/src/problem/view.hpp"
#include "tests/support/dice.hpp"

namespace redux::test {

// An array within its memory. All counts are of elements.
struct Strided {
  std::vector<std::int64_t> strides;
  std::uint64_t origin = 0;  // where the element whose indices are all 0 lies
  std::uint64_t extent = 0;
};

struct RandomView {
  // Of up to five axes and about `most` elements: transposed, sliced, stepped, reversed or
  // broadcast.
  RandomView(std::uint64_t most, bool is_whole, Dice& dice);

  core::View view(int operand_count) const;

  // From the origin, in row-major order: each element of a run, and the start of each run.
  std::vector<std::int64_t> along(const Strided& operand) const;
  std::vector<std::int64_t> across(const Strided& operand) const;
  std::vector<std::int64_t> results() const;

  std::vector<std::uint64_t> sizes;
  std::vector<int> axes;
  std::array<Strided, kernel::max_inputs> operands;
  Strided output;

 private:
  template <class Number>
  std::vector<Number> picked(const std::vector<Number>& all, bool of_reduced) const;
};

}  // namespace redux::test
