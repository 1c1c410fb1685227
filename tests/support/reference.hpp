// The right answer to a reduction of data in host memory.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/src/problem/reduction.hpp"
#include "tuner/verify/reference.hpp"

namespace redux::test {

using tuner::Expected;
using tuner::Number;

// `shown` are those of a run's `length` elements that no mask hides, each with its index.
Expected reduce_terms(const core::Problem& family, std::vector<tuner::Term> shown,
                      std::uint64_t length, double ddof = 0);

// `data` holds problem.size() elements, and so does `other` for an operator of two inputs.
Expected reduce_on_host(const core::Problem& problem, const void* data, const void* other = nullptr,
                        double ddof = 0);

// For each operand, how many elements from its address each of a run's lies, in their order.
using Places = std::array<std::vector<std::int64_t>, kernel::max_operands>;

Expected reduce_gathered(const core::Problem& family, const core::Reduction::Operands& operands,
                         const Places& places, double ddof = 0);

// The scripted driver plays a user's own operator as a sum.
core::Problem as_played(const core::Problem& problem);

// What a right kernel would write.
tuner::Answer answer_from(const Expected& expected);

// True comes as several different bytes.
std::vector<std::uint8_t> to_bytes(core::Dtype dtype, const std::vector<Number>& numbers);

}  // namespace redux::test
