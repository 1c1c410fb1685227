// One element of any dtype on the host: its bits, and the number that they stand for.
#pragma once

#include <cstdint>

#include "runtime/src/problem/dtype.hpp"

namespace redux::tuner {

// It holds every value of every dtype exactly.
using Number = long double;

// Ignores the bits above the dtype's width.
Number decode(core::Dtype dtype, std::uint64_t bits);

// A float is rounded to nearest-even. An integer must be in the range of i64 or u64, and wraps.
std::uint64_t encode(core::Dtype dtype, Number value);

}  // namespace redux::tuner
