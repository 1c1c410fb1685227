// Narrows a result to the caller's type, and stores it.
#pragma once

#include "templates/abi.cuh"
#include "templates/convert.cuh"

namespace redux::kernel {

// The host never asks for a float as an integer, nor for an integer as a 16-bit float.
template <class Number>
inline void store_number(void* to, Encoding encoding, Number number) {
  if (encoding == Encoding::f32) *static_cast<f32*>(to) = f32(number);
  if (encoding == Encoding::f64) *static_cast<f64*>(to) = f64(number);
  if constexpr (is_float<Number>) {
    if (encoding == Encoding::f16) *static_cast<f16*>(to) = f32_to_f16(to_f32_sticky(number));
    if (encoding == Encoding::bf16) *static_cast<bf16*>(to) = f32_to_bf16(to_f32_sticky(number));
  } else {
    if (encoding == Encoding::int8) *static_cast<u8*>(to) = u8(number);
    if (encoding == Encoding::int16) *static_cast<u16*>(to) = u16(number);
    if (encoding == Encoding::int32) *static_cast<u32*>(to) = u32(number);
    if (encoding == Encoding::int64) *static_cast<u64*>(to) = u64(number);
  }
}

template <class Number>
inline void store_value(const Arguments& arguments, Number number) {
  if (arguments.value) store_number(arguments.value, arguments.value_encoding, number);
}

inline void store_index(const Arguments& arguments, i64 index) {
  if (arguments.second && arguments.second_encoding == Encoding::int32) {
    *static_cast<i32*>(arguments.second) = i32(index);
  } else if (arguments.second) {
    *static_cast<i64*>(arguments.second) = index;
  }
}

}  // namespace redux::kernel
