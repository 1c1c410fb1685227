#include <cuda_fp16.h>

#include <cub/device/device_segmented_reduce.cuh>

#include "bench/element.cuh"
#include "bench/shapes/cub_segments.hpp"

namespace bench {
namespace {

template <class T>
cudaError_t reduce(Op op, const T* input, const int* offsets, int count, void* output,
                   cudaStream_t stream) {
  using cub::DeviceSegmentedReduce;
  std::size_t bytes = 256;
  void* unused = output;  // a null scratch would only ask for its size
  if (op == Op::argmax) {
    return DeviceSegmentedReduce::ArgMax(unused, bytes, input,
                                         static_cast<cub::KeyValuePair<int, T>*>(output), count,
                                         offsets, offsets + 1, stream);
  }
  return DeviceSegmentedReduce::Reduce(unused, bytes, input, static_cast<float*>(output), count,
                                       offsets, offsets + 1, AddAsFloat{}, 0.0F, stream);
}

}  // namespace

void cub_segments(Op op, Dtype dtype, const void* input, const int* offsets, int count,
                  void* output, cudaStream_t stream) {
  check(dtype == Dtype::f16
            ? reduce(op, static_cast<const __half*>(input), offsets, count, output, stream)
            : reduce(op, static_cast<const float*>(input), offsets, count, output, stream));
}

}  // namespace bench
