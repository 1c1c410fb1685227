// `redux-bench-keys`: sums of f32 by keys of i32, beside CUB's, by the method `after-kernel`.
#include <thrust/device_vector.h>
#include <thrust/equal.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/transform_scan.h>

#include <cstdio>
#include <cub/device/device_reduce.cuh>
#include <redux/redux.hpp>

#include "bench/stopwatch.hpp"

namespace bench {
namespace {

// Each element starts a run by chance.
struct StartsRun {
  unsigned mean_length;

  __device__ int operator()(std::uint64_t i) const {
    i = (i ^ i >> 30) * 0xbf58476d1ce4e5b9;
    i = (i ^ i >> 27) * 0x94d049bb133111eb;
    return (i >> 24) % mean_length == 0;
  }
};

struct Outputs {
  explicit Outputs(int size) : keys(size), sums(size) {}

  bool operator==(const Outputs& other) const {
    return count == other.count && keys == other.keys && sums == other.sums;
  }

  thrust::device_vector<int> keys;
  thrust::device_vector<float> sums;
  thrust::device_vector<int> count = thrust::device_vector<int>(1);
};

void report(Stopwatch& stopwatch, int size, unsigned mean_length) {
  const int calls = std::min(100, 200'000'000 / size);
  const thrust::device_vector<float> values(calls * size, 1.0F);
  thrust::device_vector<int> keys(values.size());
  const thrust::counting_iterator<std::uint64_t> first(1);
  thrust::transform_inclusive_scan(first, first + keys.size(), keys.begin(), StartsRun{mean_length},
                                   cuda::std::plus<>());

  Outputs ours(size);
  Outputs theirs(size);
  std::size_t bytes = 0;
  const auto by_cub = [&](void* scratch, std::uint64_t call) {
    check(cub::DeviceReduce::ReduceByKey(
        scratch, bytes, keys.data().get() + call * size, theirs.keys.data().get(),
        values.data().get() + call * size, theirs.sums.data().get(), theirs.count.data().get(),
        cuda::std::plus<>(), size, stopwatch.stream()));
  };
  by_cub(nullptr, 0);
  const Owned<void*> scratch = allocate(bytes);
  const auto by_redux = [&](std::uint64_t call) {
    redux::reduce_by_key(redux::Op::sum, keys.data() + call * size, values.data() + call * size,
                         size, ours.keys, ours.sums, ours.count, stopwatch.stream());
  };
  check(cudaDeviceSynchronize());
  const std::vector<double> us = stopwatch.time(
      {{by_redux, [&](std::uint64_t call) { by_cub(scratch.get(), call); }}, std::uint64_t(calls)},
      methods[1], 9);
  if (!(ours == theirs)) throw std::runtime_error("redux and CUB disagree");
  std::printf("| %.0e | %u | %.1f | %.1f | %.2f |\n", double(size), mean_length, us[0], us[1],
              us[1] / us[0]);
}

}  // namespace
}  // namespace bench

int main() try {
  bench::Stopwatch stopwatch;
  std::printf("| values | mean run | redux | CUB | speed-up |\n|---|---|---|---|---|\n");
  bench::report(stopwatch, 1'000'000, 100);
  for (const unsigned mean_length : {2, 5, 16, 100, 500, 10'000, 1'000'000})
    bench::report(stopwatch, 50'000'000, mean_length);
} catch (const std::exception& error) {
  std::fprintf(stderr, "redux-bench-keys: %s\n", error.what());
  return 1;
}
