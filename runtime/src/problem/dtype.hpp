// The element types.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "runtime/src/problem/named.hpp"
#include "templates/core/arguments.cuh"

namespace redux::core {

using Dtype = redux_dtype;

enum class Kind { floating, signed_integer, unsigned_integer, record };

struct DtypeInfo {
  Dtype id;
  std::string_view name;
  std::string_view kernel_type;  // in templates/core/types.cuh
  Kind kind;
  int bytes;
  int digits;  // of precision, in bits and without the sign
  kernel::Encoding encoding;
  Dtype sum_accumulator;
  std::string_view widened_type = {};  // that operators see in place of kernel_type, if another

  bool is_float() const { return kind == Kind::floating; }
  bool is_f8() const { return is_float() && bytes == 1; }
};

inline constexpr auto dtypes = [] {
  using Kind::floating, Kind::signed_integer, Kind::unsigned_integer;
  using enum kernel::Encoding;
  return std::to_array<DtypeInfo>({
      {REDUX_DTYPE_F32, "f32", "f32", floating, 4, 24, f32, REDUX_DTYPE_F32},
      {REDUX_DTYPE_F64, "f64", "f64", floating, 8, 53, f64, REDUX_DTYPE_F64},
      {REDUX_DTYPE_F16, "f16", "f16", floating, 2, 11, f16, REDUX_DTYPE_F32},
      {REDUX_DTYPE_BF16, "bf16", "bf16", floating, 2, 8, bf16, REDUX_DTYPE_F32},
      {REDUX_DTYPE_I8, "i8", "i8", signed_integer, 1, 7, int8, REDUX_DTYPE_I64},
      {REDUX_DTYPE_I16, "i16", "i16", signed_integer, 2, 15, int16, REDUX_DTYPE_I64},
      {REDUX_DTYPE_I32, "i32", "i32", signed_integer, 4, 31, int32, REDUX_DTYPE_I64},
      {REDUX_DTYPE_I64, "i64", "i64", signed_integer, 8, 63, int64, REDUX_DTYPE_I64},
      {REDUX_DTYPE_U8, "u8", "u8", unsigned_integer, 1, 8, int8, REDUX_DTYPE_U64},
      {REDUX_DTYPE_U16, "u16", "u16", unsigned_integer, 2, 16, int16, REDUX_DTYPE_U64},
      {REDUX_DTYPE_U32, "u32", "u32", unsigned_integer, 4, 32, int32, REDUX_DTYPE_U64},
      {REDUX_DTYPE_U64, "u64", "u64", unsigned_integer, 8, 64, int64, REDUX_DTYPE_U64},
      {REDUX_DTYPE_BOOL, "bool", "b8", unsigned_integer, 1, 1, boolean, REDUX_DTYPE_I64, "bool"},
      {REDUX_DTYPE_F8E4M3, "f8e4m3", "f8e4m3", floating, 1, 4, record, REDUX_DTYPE_F32, "f16"},
      {REDUX_DTYPE_F8E5M2, "f8e5m2", "f8e5m2", floating, 1, 3, record, REDUX_DTYPE_F32, "f16"},
  });
}();

// Results that are more than a number. `bytes` is their alignment.
inline constexpr auto records = std::to_array<DtypeInfo>({
    {REDUX_DTYPE_STATS, "redux_stats", "", Kind::record, 8, 0, kernel::Encoding::record},
    {REDUX_DTYPE_EXACT_STATE, "redux_exact_state", "", Kind::record, 8, 0,
     kernel::Encoding::record},
    {REDUX_DTYPE_WIDE_EXACT_STATE, "redux_wide_exact_state", "", Kind::record, 8, 0,
     kernel::Encoding::wide_record},
});

inline const DtypeInfo& info(Dtype dtype) {
  return dtype < records.front().id ? row_of(dtypes, dtype, "dtype")
                                    : row_of(records, dtype, "dtype");
}

// The first in the table, so f16 and not bf16, and u8 and not bool.
inline Dtype dtype_of_kind(Kind kind, int bytes) {
  const auto is_it = [&](const DtypeInfo& row) { return row.kind == kind && row.bytes == bytes; };
  return std::ranges::find_if(dtypes, is_it)->id;
}

// Of one element or result.
inline std::size_t size_of(Dtype dtype) {
  if (dtype == REDUX_DTYPE_STATS) return sizeof(redux_stats);
  if (dtype == REDUX_DTYPE_WIDE_EXACT_STATE) return sizeof(redux_wide_exact_state);
  return dtype == REDUX_DTYPE_EXACT_STATE ? sizeof(redux_exact_state) : info(dtype).bytes;
}

}  // namespace redux::core
