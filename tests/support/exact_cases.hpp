// Seeded inputs that are hard to sum exactly, and their sums by MPFR's arbitrary precision.
#pragma once

#include <cstdint>
#include <random>
#include <vector>

#include "tests/support/reference.hpp"

namespace redux::test {

// Heavy cancellation, exact ties and near ones, subnormals, and sums that overflow on their way.
std::vector<Number> hard_addends(core::Dtype dtype, std::size_t most, std::mt19937_64& random);

// The bits of the sum, rounded once to `result`.
std::uint64_t exact_sum_bits(const std::vector<Number>& addends, core::Dtype result);

}  // namespace redux::test
