// Conversions between element types and the types that arithmetic is done in.
#pragma once

#include "templates/intrinsics.cuh"

namespace redux::kernel {

// The element as a number that C++ can compute with. Exact.
template <class T>
inline auto to_number(T element) {
  if constexpr (is_same<T, f16>) {
    return f16_to_f32(element);
  } else if constexpr (is_same<T, bf16>) {
    return bit_cast<f32>(u32{element.bits} << 16);
  } else {
    return element;
  }
}

// Rounds to odd, after which rounding to a 16-bit float is as good as having rounded once.
template <class Float>
inline f32 to_f32_sticky(Float value) {
  const auto nearest = f32(value);
  if (nearest == value || is_nan(value)) return nearest;
  const bool overshot = value > 0 ? nearest > value : nearest < value;
  return bit_cast<f32>((bit_cast<u32>(nearest) - u32{overshot}) | 1);
}

inline bf16 f32_to_bf16(f32 value) {
  const auto bits = bit_cast<u32>(value);
  const u32 nearest_even = bits + 0x7fff + ((bits >> 16) & 1);
  return {is_nan(value) ? u16{0x7fff} : u16(nearest_even >> 16)};
}

}  // namespace redux::kernel
