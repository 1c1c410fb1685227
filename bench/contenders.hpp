// The two libraries that are compared, each as its users would call it.
#pragma once

#include <string>

#include "bench/case.hpp"
#include "bench/cuda.hpp"

namespace bench {

// The one-line calls.
Call redux_call(const Case& job, cudaStream_t stream, const redux::Options& options);

// cub::DeviceReduce at its best: scratch memory allocated beforehand, and a 32-bit size. It
// accumulates at the same width as redux.
Call cub_call(const Case& job, cudaStream_t stream);
std::string cub_version();

}  // namespace bench
