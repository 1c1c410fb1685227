#include "bench/element.cuh"
#include "bench/kernels.hpp"

namespace bench {
namespace {

constexpr unsigned block_size = 256;

unsigned blocks_for(std::uint64_t threads) { return unsigned(threads / block_size + 1); }

__device__ std::uint64_t thread_id() {
  return std::uint64_t{blockIdx.x} * block_size + threadIdx.x;
}

template <class T>
__global__ void fill_kernel(T* data, std::uint64_t count, bool is_wide) {
  const std::uint64_t i = thread_id();
  if (i >= count) return;
  std::uint64_t bits = (i + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 32) * 0xd6e8feb86659fd93;
  bits ^= bits >> 32;
  if constexpr (std::is_same_v<T, bool>) {
    data[i] = bits & 1;
  } else if constexpr (std::is_integral_v<T>) {
    data[i] = T(bits);
  } else if (is_wide && sizeof(T) >= 4) {
    const double number = sizeof(T) == 8 ? __longlong_as_double(bits) : __uint_as_float(bits);
    data[i] = T(isfinite(number) ? number : 1.0);
  } else {
    data[i] = T(float(bits >> 40) * 0x1p-24F);
  }
}

__device__ unsigned sink;

__global__ void read_kernel(const uint4* data, std::uint64_t count) {
  if (thread_id() >= count) return;
  const uint4 unit = data[thread_id()];
  if ((unit.x ^ unit.y ^ unit.z ^ unit.w) == 0x5eed5eed) sink = 1;
}

__global__ void empty_kernel() {}

__global__ void gate_kernel(const volatile unsigned* opened, unsigned gate) {
  const long long start = clock64();
  while (*opened < gate && clock64() - start < 1'000'000'000) {
  }
}

}  // namespace

void fill_random(void* data, std::uint64_t count, Dtype dtype, cudaStream_t stream, bool is_wide) {
  with_element(dtype, [&](auto element) {
    fill_kernel<<<blocks_for(count), block_size, 0, stream>>>(static_cast<decltype(element)*>(data),
                                                              count, is_wide);
  });
}

void read_through(const void* data, std::size_t bytes, cudaStream_t stream) {
  const std::uint64_t count = bytes / sizeof(uint4);
  read_kernel<<<blocks_for(count), block_size, 0, stream>>>(static_cast<const uint4*>(data), count);
}

void launch_empty(cudaStream_t stream) { empty_kernel<<<1, 1, 0, stream>>>(); }

void hold(const volatile unsigned* opened, unsigned gate, cudaStream_t stream) {
  gate_kernel<<<1, 1, 0, stream>>>(opened, gate);
}

}  // namespace bench
