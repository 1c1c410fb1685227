// Seeded inputs that are hard to sum exactly, and their sums by MPFR's arbitrary precision.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "tests/support/reference.hpp"

namespace redux::test {

// Heavy cancellation, exact ties and near ones, subnormals, and sums that overflow on their way.
std::vector<Number> hard_addends(core::Dtype dtype, std::size_t most, std::mt19937_64& random);

// A second input for `dot`. Where the addends cancel, so do the products, even far out of range.
std::vector<Number> hard_factors(core::Dtype dtype, const std::vector<Number>& addends,
                                 std::mt19937_64& random);

// The bits of a sum, asum, sumsq, dot or mean, rounded once to `result`.
std::uint64_t exact_bits(core::Op op, const std::vector<Number>& x, const std::vector<Number>& y,
                         core::Dtype result);

inline std::uint64_t exact_sum_bits(const std::vector<Number>& addends, core::Dtype result) {
  return exact_bits(REDUX_OP_SUM, addends, {}, result);
}

}  // namespace redux::test
