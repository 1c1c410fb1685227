// cub::DeviceSegmentedReduce, which needs no scratch memory to speak of.
#pragma once

#include "bench/cuda.hpp"
#include "bench/shapes/case.hpp"

namespace bench {

// For `sum` and `argmax` of f32 or f16. A sum gives an f32, and argmax 8 bytes: an int and a value.
void cub_segments(Op op, Dtype dtype, const void* input, const int* offsets, int count,
                  void* output, cudaStream_t stream);

}  // namespace bench
