#include <cub/device/device_reduce.cuh>

#include "bench/contenders.hpp"
#include "bench/element.cuh"

namespace bench {
namespace {

template <class T>
using Total =
    std::conditional_t<std::is_integral_v<T>,
                       std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>,
                       std::conditional_t<std::is_same_v<T, double>, double, float>>;

template <class T>
cudaError_t reduce(Op op, void* scratch, std::size_t& bytes, const T* input, int size,
                   Outputs* outputs, cudaStream_t stream) {
  using cub::DeviceReduce;
  auto* value = reinterpret_cast<T*>(outputs);
  auto* total = reinterpret_cast<Total<T>*>(outputs);
  auto* index = reinterpret_cast<std::int64_t*>(outputs) + 1;
  switch (op) {
    case Op::min: return DeviceReduce::Min(scratch, bytes, input, value, size, stream);
    case Op::max: return DeviceReduce::Max(scratch, bytes, input, value, size, stream);
    case Op::argmin: return DeviceReduce::ArgMin(scratch, bytes, input, value, index, size, stream);
    case Op::argmax: return DeviceReduce::ArgMax(scratch, bytes, input, value, index, size, stream);
    default: break;
  }
  if constexpr (std::is_arithmetic_v<T>) {
    return DeviceReduce::Sum(scratch, bytes, input, total, size, stream);
  } else {
    return DeviceReduce::Reduce(scratch, bytes, input, total, size, AddAsFloat{}, 0.0F, stream);
  }
}

}  // namespace

Contender cub_call(const Case& job, cudaStream_t stream) {
  if (job.operation.input != Dtype::automatic) return cub_transform(job, stream);
  return with_element(job.type.dtype, [&](auto element) -> Contender {
    using T = decltype(element);
    return {
        with_scratch([=](void* scratch, std::size_t& bytes, const void* input, Outputs* outputs) {
          return reduce(job.operation.op, scratch, bytes, static_cast<const T*>(input),
                        int(job.size), outputs, stream);
        })};
  });
}

std::string cub_version() {
  return std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
         std::to_string(CUB_SUBMINOR_VERSION);
}

}  // namespace bench
