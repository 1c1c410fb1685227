// The right answer to a reduction, found the slow and obvious way.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/src/model/problem.hpp"
#include "tuner/measure/scalar.hpp"

namespace redux::test {

using tuner::Number;

struct Expected {
  Number value = 0;
  std::int64_t index = -1;
};

// `data` holds problem.size elements.
Expected reduce_on_host(const core::Problem& problem, const void* data);

std::vector<std::uint8_t> to_bytes(core::Dtype dtype, const std::vector<Number>& numbers);

// Equal, with the same sign if zero; or both NaN.
bool is_identical(Number a, Number b);

}  // namespace redux::test
