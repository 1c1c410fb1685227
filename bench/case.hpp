// One reduction to time, and the types that both contenders use for it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <redux/redux.hpp>
#include <string_view>

namespace bench {

using redux::Dtype;
using redux::Op;

struct Type {
  std::string_view name;
  Dtype dtype;
  int bytes;
  Dtype sum;
};

inline constexpr std::array<Type, 13> types = {{
    {"f32", Dtype::f32, 4, Dtype::f32},
    {"f64", Dtype::f64, 8, Dtype::f64},
    {"f16", Dtype::f16, 2, Dtype::f32},
    {"bf16", Dtype::bf16, 2, Dtype::f32},
    {"i8", Dtype::i8, 1, Dtype::i64},
    {"i16", Dtype::i16, 2, Dtype::i64},
    {"i32", Dtype::i32, 4, Dtype::i64},
    {"i64", Dtype::i64, 8, Dtype::i64},
    {"u8", Dtype::u8, 1, Dtype::u64},
    {"u16", Dtype::u16, 2, Dtype::u64},
    {"u32", Dtype::u32, 4, Dtype::u64},
    {"u64", Dtype::u64, 8, Dtype::u64},
    {"bool", Dtype::boolean, 1, Dtype::i64},
}};

struct Operator {
  std::string_view name;
  Op op;
};

inline constexpr std::array<Operator, 5> operators = {{{"sum", Op::sum},
                                                       {"min", Op::min},
                                                       {"max", Op::max},
                                                       {"argmin", Op::argmin},
                                                       {"argmax", Op::argmax}}};

struct Case {
  Operator operation;
  Type type;
  std::uint64_t size;
  int offset;  // elements from an aligned address
  bool is_produced;

  std::uint64_t bytes() const { return size * type.bytes; }
  Dtype value_dtype() const { return operation.op == Op::sum ? type.sum : type.dtype; }
};

struct Outputs {
  std::uint64_t value;
  std::int64_t index;
};

// Queues one reduction of `input`.
using Call = std::function<void(const void* input, Outputs* outputs)>;

}  // namespace bench
