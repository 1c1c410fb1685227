// Sums a million floats on the GPU, and says where the kernel's config came from.
#include <cuda_runtime.h>

#include <cstdio>
#include <redux/redux.hpp>
#include <vector>

int main() try {
  const std::size_t n = 1'000'000;
  const std::vector<float> ones(n, 1.0F);
  float* in = nullptr;
  float* out = nullptr;
  if (cudaMalloc(&in, n * sizeof(float)) != cudaSuccess ||
      cudaMalloc(&out, sizeof(float)) != cudaSuccess) {
    throw std::runtime_error(cudaGetErrorString(cudaGetLastError()));
  }
  cudaMemcpy(in, ones.data(), n * sizeof(float), cudaMemcpyHostToDevice);

  redux::sum(in, n, out);

  float total = 0;
  cudaMemcpy(&total, out, sizeof total, cudaMemcpyDeviceToHost);
  const redux::Choice choice = redux::Plan({redux::Op::sum, redux::Dtype::f32, n}).choice();
  std::printf("sum = %.0f\n%s: %s\n", total,
              choice.match == redux::Match::same_shape ? "tuned for this shape"
                                                       : "not tuned for this shape",
              choice.reason.c_str());
  return total == n ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "sum: %s\n", error.what());
  return 1;
}
