// One reduction to time, and the types that both contenders use for it.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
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
  Dtype input = Dtype::automatic;  // the only one that its peers are built for, if not all
  Dtype value = Dtype::f32;        // of that input
  bool is_in_blas = false;
};

inline constexpr std::array<Operator, 23> operators = {{
    {"sum", Op::sum},
    {"min", Op::min},
    {"max", Op::max},
    {"argmin", Op::argmin},
    {"argmax", Op::argmax},
    {"prod", Op::prod, Dtype::f32},
    {"all", Op::all, Dtype::f32, Dtype::boolean},
    {"any", Op::any, Dtype::f32, Dtype::boolean},
    {"count_nonzero", Op::count_nonzero, Dtype::f32, Dtype::i64},
    {"asum", Op::asum, Dtype::f32, Dtype::f32, true},
    {"absmax", Op::absmax, Dtype::f32},
    {"sumsq", Op::sumsq, Dtype::f32},
    {"norm", Op::norm, Dtype::f32, Dtype::f32, true},
    {"dot", Op::dot, Dtype::f32, Dtype::f32, true},
    {"mean", Op::mean, Dtype::f32},
    {"var", Op::var, Dtype::f32},
    {"std", Op::stddev, Dtype::f32},
    {"logsumexp", Op::logsumexp, Dtype::f32},
    {"minmax", Op::minmax, Dtype::f32},
    {"stats", Op::stats, Dtype::f32, Dtype::stats},
    {"bit_and", Op::bit_and, Dtype::i32, Dtype::i32},
    {"bit_or", Op::bit_or, Dtype::i32, Dtype::i32},
    {"bit_xor", Op::bit_xor, Dtype::i32, Dtype::i32},
}};

struct Case {
  Operator operation;
  Type type;
  std::uint64_t size = 0;
  int offset = 0;  // elements from an aligned address; with two inputs, of the first only
  bool is_produced = false;
  bool is_exact = false;
  bool is_wide = false;  // floats of every exponent
  bool is_against_blas = false;
  std::optional<Op> user_op;  // that redux runs in the operator's place

  std::uint64_t padded_bytes() const { return (size * type.bytes + 512) / 256 * 256; }
  std::uint64_t stride() const { return padded_bytes() * (operation.op == Op::dot ? 2 : 1); }

  const void* second_input(const void* first) const {
    if (operation.op != Op::dot) return nullptr;
    return static_cast<const char*>(first) + padded_bytes() - std::ptrdiff_t{offset} * type.bytes;
  }

  Dtype value_dtype() const {
    if (operation.input != Dtype::automatic) return operation.value;
    return operation.op == Op::sum ? type.sum : type.dtype;
  }
};

// The value, and then the second output; or a record.
using Outputs = std::array<std::uint64_t, 5>;

}  // namespace bench
