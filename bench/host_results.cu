// `redux-host-results`: the wall time from an idle stream to a sum on the host, beside Thrust's.
#include <thrust/device_vector.h>
#include <thrust/reduce.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <redux/redux.hpp>
#include <vector>

#include "bench/cuda.hpp"

namespace bench {
namespace {

template <class Call>
double wall_us(Call call, float right) {
  check(cudaDeviceSynchronize());
  const auto start = std::chrono::steady_clock::now();
  const float sum = call();
  const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
  if (std::fabs(sum - right) > 1e-5F * right) throw std::runtime_error("a sum is wrong");
  return time.count();
}

double median(std::vector<double> times) {
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

// The two take turns.
void report_all() {
  // Thrust allocates a little in each call. That takes five times as long unless a small array
  // keeps the driver's block for such arrays alive, as one does in most programs.
  const thrust::device_vector<float> small(1);
  const thrust::device_vector<float> ones(1'000'000'000, 1.0F);
  std::printf("| floats | `redux::host::sum` | `thrust::reduce` | speed-up |\n|---|---|---|---|\n");
  for (long size = 1000, power = 3; size <= long(ones.size()); size *= 10, ++power) {
    std::vector<double> ours;
    std::vector<double> theirs;
    for (int turn = 0; turn < 201; ++turn) {
      ours.push_back(wall_us([&] { return redux::host::sum(ones, size); }, float(size)));
      theirs.push_back(
          wall_us([&] { return thrust::reduce(ones.begin(), ones.begin() + size); }, float(size)));
    }
    std::printf("| 1e%ld | %.1f | %.1f | %.2f |\n", power, median(ours), median(theirs),
                median(theirs) / median(ours));
  }
}

}  // namespace
}  // namespace bench

int main() try { bench::report_all(); } catch (const std::exception& error) {
  std::fprintf(stderr, "redux-host-results: %s\n", error.what());
  return 1;
}
