// Sums a million floats on the GPU.
#include <cuda_runtime.h>

#include <cstdio>
#include <redux/redux.hpp>
#include <vector>

int main() try {
  const std::vector<float> ones(1'000'000, 1.0F);
  float* in = nullptr;
  cudaError_t error = cudaMalloc(&in, ones.size() * sizeof(float));
  if (!error)
    error = cudaMemcpy(in, ones.data(), ones.size() * sizeof(float), cudaMemcpyHostToDevice);
  if (error) throw std::runtime_error(cudaGetErrorString(error));

  std::printf("sum = %.0f\n", redux::host::sum(in, ones.size()));
} catch (const std::exception& error) {
  std::fprintf(stderr, "sum: %s\n", error.what());
  return 1;
}
