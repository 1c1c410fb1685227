// Stands in for CUDA, so that the host compiler can build the sorts and run their kernels as
// fibers.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "tests/templates/fibers.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier): the names are CUDA's
#define __host__
#define __device__
#define __global__
#define __launch_bounds__(threads)
#define __shared__ static  // blocks run one at a time
#define threadIdx (dim3{redux::test::fibers::thread_index()})
#define blockIdx (dim3{gridDim.x - 1 - redux::test::fibers::block_index()})  // any order will do

struct dim3 {
  unsigned x;
};
inline dim3 gridDim;
inline dim3 blockDim;

using std::max;
using std::min;

inline void __syncthreads() { redux::test::fibers::sync_block(false); }
inline int __popc(unsigned word) { return std::popcount(word); }
inline int __ffs(int word) { return word == 0 ? 0 : std::countr_zero(unsigned(word)) + 1; }

inline unsigned __shfl_sync(unsigned, unsigned word, int lane) {
  return redux::test::fibers::gather_warp(word).at(lane);
}

inline unsigned __match_any_sync(unsigned, unsigned word) {
  unsigned lanes = 0;
  for (const unsigned other : redux::test::fibers::gather_warp(word))
    lanes = std::rotr(lanes | unsigned{other == word}, 1);
  return lanes;
}
// NOLINTEND(bugprone-reserved-identifier)

inline unsigned atomicAdd(unsigned* cell, unsigned addend) {
  return std::exchange(*cell, *cell + addend);
}

enum cudaError_t { cudaSuccess, cudaErrorLaunchFailure };
enum cudaMemcpyKind { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
using cudaStream_t = struct CUstream_st*;

struct cudaLaunchConfig_t {
  dim3 gridDim;
  dim3 blockDim;
  cudaStream_t stream;
};

inline const char* cudaGetErrorString(cudaError_t) { return "a grid was empty, or did not end"; }
inline cudaError_t cudaStreamSynchronize(cudaStream_t) { return cudaSuccess; }

inline cudaError_t cudaMemsetAsync(void* to, int byte, std::size_t bytes, cudaStream_t) {
  std::memset(to, byte, bytes);
  return cudaSuccess;
}

inline cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind,
                                   cudaStream_t) {
  std::copy_n(static_cast<const char*>(from), bytes, static_cast<char*>(to));
  return cudaSuccess;
}

inline cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  constexpr int garbage = 0x7b;
  *memory = std::malloc(bytes);
  return cudaMemsetAsync(*memory, garbage, bytes, nullptr);
}

inline cudaError_t cudaFree(void* memory) {
  std::free(memory);
  return cudaSuccess;
}

template <class Kernel, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, Kernel kernel,
                               Arguments... arguments) {
  namespace fibers = redux::test::fibers;
  static unsigned seed = 0;
  gridDim = config->gridDim;
  blockDim = config->blockDim;
  const fibers::Ending ending = fibers::run({gridDim.x, blockDim.x, 1, ++seed}, [&] {
    fibers::note_wait();  // a plain launch starts after the kernel before it has ended
    kernel(arguments...);
  });
  return ending != fibers::Ending::never && gridDim.x > 0 ? cudaSuccess : cudaErrorLaunchFailure;
}
