// From a dtype to its C++ type, and a sum of the narrow floats that keeps f32's precision.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "bench/case.hpp"

namespace bench {

struct AddAsFloat {
  template <class A, class B>
  __device__ float operator()(A a, B b) const {
    return float(a) + float(b);
  }
};

// Calls `action` with a value of the dtype's type.
template <class Action>
auto with_element(Dtype dtype, Action action) {
  switch (dtype) {
    case Dtype::f64: return action(double{});
    case Dtype::f16: return action(__half{});
    case Dtype::bf16: return action(__nv_bfloat16{});
    case Dtype::i8: return action(std::int8_t{});
    case Dtype::i16: return action(std::int16_t{});
    case Dtype::i32: return action(std::int32_t{});
    case Dtype::i64: return action(std::int64_t{});
    case Dtype::u8: return action(std::uint8_t{});
    case Dtype::u16: return action(std::uint16_t{});
    case Dtype::u32: return action(std::uint32_t{});
    case Dtype::u64: return action(std::uint64_t{});
    case Dtype::boolean: return action(bool{});
    default: return action(float{});
  }
}

}  // namespace bench
