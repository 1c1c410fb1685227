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

struct AddAsFloat {
  template <class A, class B>
  __device__ float operator()(A a, B b) const {
    return float(a) + float(b);
  }
};

template <class T>
cudaError_t reduce(Op op, void* scratch, std::size_t& bytes, const T* input, int size,
                   Outputs* outputs, cudaStream_t stream) {
  using cub::DeviceReduce;
  auto* value = reinterpret_cast<T*>(&outputs->value);
  auto* total = reinterpret_cast<Total<T>*>(&outputs->value);
  switch (op) {
    case Op::min: return DeviceReduce::Min(scratch, bytes, input, value, size, stream);
    case Op::max: return DeviceReduce::Max(scratch, bytes, input, value, size, stream);
    case Op::argmin:
      return DeviceReduce::ArgMin(scratch, bytes, input, value, &outputs->index, size, stream);
    case Op::argmax:
      return DeviceReduce::ArgMax(scratch, bytes, input, value, &outputs->index, size, stream);
    case Op::sum: break;
  }
  if constexpr (std::is_arithmetic_v<T>) {
    return DeviceReduce::Sum(scratch, bytes, input, total, size, stream);
  } else {
    return DeviceReduce::Reduce(scratch, bytes, input, total, size, AddAsFloat{}, 0.0F, stream);
  }
}

}  // namespace

Call cub_call(const Case& job, cudaStream_t stream) {
  return with_element(job.type.dtype, [&](auto element) -> Call {
    using T = decltype(element);
    const Op op = job.operation.op;
    const auto size = static_cast<int>(job.size);
    Outputs unused{};
    std::size_t needed = 0;
    check(reduce<T>(op, nullptr, needed, nullptr, size, &unused, stream));
    const std::shared_ptr<void> scratch = allocate(needed);
    return [=](const void* input, Outputs* outputs) {
      std::size_t bytes = needed;
      check(reduce(op, scratch.get(), bytes, static_cast<const T*>(input), size, outputs, stream));
    };
  });
}

std::string cub_version() {
  return std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
         std::to_string(CUB_SUBMINOR_VERSION);
}

}  // namespace bench
