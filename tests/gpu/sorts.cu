#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include <cub/device/device_merge_sort.cuh>

#include "tests/gpu/sorts.hpp"

namespace redux::test {
namespace {

struct Less {
  __device__ bool operator()(float a, float b) const { return a < b; }
};

struct Ready {
  using value_type = char;
  char* memory;

  char* allocate(std::ptrdiff_t) const { return memory; }
  void deallocate(char*, std::size_t) const {}
};

void by_cub(float* keys, int count, char* scratch, std::size_t bytes, cudaStream_t stream) {
  cub::DeviceMergeSort::SortKeys(scratch, bytes, keys, count, Less{}, stream);
}

void by_thrust(float* keys, int count, char* scratch, std::size_t, cudaStream_t stream) {
  Ready ready{scratch};
  thrust::sort(thrust::cuda::par(ready).on(stream), keys, keys + count, Less{});
}

}  // namespace

const Sorts SORTS{by_cub, by_thrust};

}  // namespace redux::test
