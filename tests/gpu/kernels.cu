// The ordinary kernels that run around a reduction in the tests.
#define CUDA_API_PER_THREAD_DEFAULT_STREAM 1
#include <redux/redux.hpp>

namespace redux::test {
namespace {

__global__ void fill_kernel(float* data, std::size_t size, float value) {
  const std::size_t i = std::size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < size) data[i] = value;
}

__global__ void copy_kernel(const float* from, float* to) { *to = *from; }

__global__ void delay_kernel(int milliseconds) {
  for (int i = 0; i < milliseconds; ++i) __nanosleep(1'000'000);
}

}  // namespace

void fill(float* data, std::size_t size, float value, cudaStream_t stream) {
  fill_kernel<<<unsigned(size / 256 + 1), 256, 0, stream>>>(data, size, value);
}

void copy_one(const float* from, float* to, cudaStream_t stream) {
  copy_kernel<<<1, 1, 0, stream>>>(from, to);
}

void delay(int milliseconds, cudaStream_t stream) {
  delay_kernel<<<1, 1, 0, stream>>>(milliseconds);
}

void sum_on_per_thread_stream(const float* data, std::size_t size, float* total) {
  redux::sum(data, size, total);
}

}  // namespace redux::test
