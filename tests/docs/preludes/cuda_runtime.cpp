// As much of the CUDA runtime as examples/sum.cpp calls. NVIDIA's refuses the scripted driver.
#include <cuda_runtime.h>

#include <cstring>

#include "tests/package/scripted_memory.h"

cudaError_t cudaMalloc(void** memory, size_t bytes) {
  *memory = scripted_floats(bytes / sizeof(float));
  return cudaSuccess;
}

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind) {
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

const char* cudaGetErrorString(cudaError_t) { return "a scripted error"; }
