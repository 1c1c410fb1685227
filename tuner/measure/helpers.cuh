// The kernels that set the stage for a measurement. The host includes this for HelperArguments.
#pragma once

namespace redux::tuner {

struct HelperArguments {
  void* to;
  const void* from;
  unsigned long long count;
  unsigned long long period;
};

inline constexpr unsigned helper_block_size = 256;
inline constexpr unsigned helper_units_per_block = 4 * helper_block_size;  // of 16 bytes

#ifdef __CUDACC_RTC__

inline unsigned long long nanoseconds() {
  unsigned long long now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

// Blocks go through memory in rising order, as an ordinary kernel's would.
template <class Action>
void for_each_unit(unsigned long long count, Action action) {
  const unsigned long long first = 1ULL * blockIdx.x * helper_units_per_block + threadIdx.x;
#pragma unroll
  for (unsigned i = 0; i < helper_units_per_block; i += helper_block_size) {
    if (first + i < count) action(first + i);
  }
}

extern "C" __global__ void redux_helper_empty(HelperArguments) {}

// Writes `count` units to `to`, repeating the first `period` of `from`.
extern "C" __global__ void redux_helper_fill(HelperArguments a) {
  for_each_unit(a.count, [&](unsigned long long i) {
    static_cast<uint4*>(a.to)[i] = static_cast<const uint4*>(a.from)[i % a.period];
  });
}

// Reads `count` units of `from`. The store only keeps the loads alive.
extern "C" __global__ void redux_helper_read(HelperArguments a) {
  unsigned mixed = 0;
  for_each_unit(a.count, [&](unsigned long long i) {
    const uint4 unit = static_cast<const uint4*>(a.from)[i];
    mixed ^= unit.x ^ unit.y ^ unit.z ^ unit.w;
  });
  if (mixed == 0x5eed5eed) *static_cast<unsigned*>(a.to) = mixed;
}

// Holds the stream until the host has counted `from` up to `count`, or for `period` nanoseconds.
extern "C" __global__ void redux_helper_gate(HelperArguments a) {
  const unsigned long long end = nanoseconds() + a.period;
  while (*static_cast<const volatile unsigned long long*>(a.from) < a.count &&
         nanoseconds() < end) {
  }
}

// Watches the clocks for `period` nanoseconds. Writes the longest time that it was kept off the
// GPU, and the SM's clock rate in kHz.
extern "C" __global__ void redux_helper_watch(HelperArguments a) {
  const unsigned long long start = nanoseconds();
  const long long first_cycle = clock64();
  unsigned long long last = start;
  unsigned long long longest_gap = 0;
  while (last - start < a.period) {
    const unsigned long long now = nanoseconds();
    longest_gap = max(longest_gap, now - last);
    last = now;
  }
  static_cast<unsigned long long*>(a.to)[0] = longest_gap;
  static_cast<unsigned long long*>(a.to)[1] = (clock64() - first_cycle) * 1000000 / (last - start);
}

#endif

}  // namespace redux::tuner
