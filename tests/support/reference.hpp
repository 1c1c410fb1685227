// The right answer to a reduction of data in host memory.
#pragma once

#include <cstdint>
#include <vector>

#include "tuner/verify/reference.hpp"

namespace redux::test {

using tuner::Expected;
using tuner::Number;

// `data` holds problem.size() elements, `stride` apart, and so does `other` for an operator of two
// inputs.
Expected reduce_on_host(const core::Problem& problem, const void* data, const void* other = nullptr,
                        unsigned ddof = 0, std::uint64_t stride = 1);

// What a right kernel would write.
tuner::Answer answer_from(const Expected& expected);

// True comes as several different bytes.
std::vector<std::uint8_t> to_bytes(core::Dtype dtype, const std::vector<Number>& numbers);

}  // namespace redux::test
