// How large a problem is for a GPU, in the terms of the built-in rule.
//
// A GPU moves only the bounds between the rule's kernels. One that is known by its architecture
// alone has typical figures, and so reaches all of those kernels.
#pragma once

#include <algorithm>
#include <bit>

#include "runtime/src/strategies/strategy.hpp"

namespace redux::core {

struct Scale {
  Scale(const Problem& problem, const Device& device)
      : sm_count(device.sm_count > 0 ? device.sm_count : 128),
        rounds(double(problem.bytes()) / bytes_in_flight(device)),
        is_small(problem.bytes() <= (device.l2_bytes > 0 ? device.l2_bytes : 48 * mib) / 16),
        is_light(problem.partial_bytes() <= 16 && info(problem.op).operands == 1) {}

  std::uint64_t sm_count;
  double rounds;  // how many times over the input has the bytes in flight that keep memory busy
  bool is_small;  // L2 can take it all in while the kernel before still runs
  bool is_light;  // the operator leaves a thread registers for eight loads

 private:
  double bytes_in_flight(const Device& device) const {
    constexpr double latency_ns = 500;
    return latency_ns * (device.peak_gbs > 0 ? device.peak_gbs : 25 * double(sm_count));
  }
};

// The power of two at or below `value`, within bounds that are powers of two themselves.
inline int power_within(double value, int least, int most) {
  return int(std::bit_floor(unsigned(std::clamp<double>(value, least, most))));
}

}  // namespace redux::core
