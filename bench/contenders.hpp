// The libraries that are compared, each as its users would call it.
#pragma once

#include <string>

#include "bench/case.hpp"
#include "bench/cuda.hpp"

namespace bench {

struct Contender {
  // Queues one reduction of `input`.
  std::function<void(const void* input, Outputs* outputs)> call;
  // Puts what it wrote into the form that redux gives.
  std::function<Outputs(const Outputs&)> finish = [](const Outputs& outputs) { return outputs; };
};

// The one-line calls.
Contender redux_call(const Case& job, cudaStream_t stream, const redux::Options& options);

// cub::DeviceReduce at its best: scratch memory allocated beforehand, and a 32-bit size. A sum
// accumulates at the same width as redux's.
Contender cub_call(const Case& job, cudaStream_t stream);
Contender cub_transform(const Case& job, cudaStream_t stream);
std::string cub_version();

// With its result in device memory, and its workspace allocated beforehand.
Contender cublas_call(const Case& job, cudaStream_t stream);

// Makes a call of reduce(scratch, bytes, input, outputs), which follows CUB's convention.
template <class Reduce>
auto with_scratch(Reduce reduce) {
  Outputs unused{};
  std::size_t needed = 0;
  check(reduce(nullptr, needed, nullptr, &unused));
  const std::shared_ptr<void> scratch = allocate(needed);
  return [=](const void* input, Outputs* outputs) {
    std::size_t bytes = needed;
    check(reduce(scratch.get(), bytes, input, outputs));
  };
}

}  // namespace bench
