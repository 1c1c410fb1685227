// Conversions between element types and the types that arithmetic is done in.
#pragma once

#include "templates/core/vector.cuh"

namespace redux::kernel {

// A vector of 8-bit floats as one of f16, which has all their values, and one of b8 as one of
// bool. Any other stays as it is.
template <class T, int bytes>
inline auto widen(const Vector<T, bytes>& vector) {
  if constexpr (is_f8<T>) {
    Vector<f16, 2 * bytes> wide;
#pragma unroll
    for (int i = 0; i < wide.words; ++i) {
      const auto pair = u16(vector.word[i / 2] >> (i % 2 * 16));
      wide.word[i] = is_same<T, f8e4m3> ? e4m3_pair_to_f16(pair)
                                        : (pair & 0xffU) << 8 | (pair & 0xff00U) << 16;
    }
    return wide;
  } else if constexpr (is_same<T, b8>) {
    Vector<bool, bytes> truths;
#pragma unroll
    for (int i = 0; i < truths.words; ++i) truths.word[i] = Lanes<T>::nonzero(vector.word[i]);
    return truths;
  } else {
    return vector;
  }
}

// The element as a number that C++ can compute with. Exact.
template <class T>
inline auto to_number(T element) {
  if constexpr (is_f8<T>) {
    return f16_to_f32(widen(Lanes<T>::alone(element))[0]);
  } else if constexpr (is_same<T, f16>) {
    return f16_to_f32(element);
  } else if constexpr (is_same<T, bf16>) {
    return bit_cast<f32>(u32{element.bits} << 16);
  } else if constexpr (is_same<T, b8>) {
    return element.bits != 0;
  } else {
    return element;
  }
}

// Undoes to_number().
template <class T, class Number>
inline T from_number(Number number) {
  if constexpr (is_same<T, f16>) {
    return f32_to_f16(number);
  } else if constexpr (is_same<T, bf16>) {
    return {u16(bit_cast<u32>(number) >> 16)};
  } else {
    return T(number);
  }
}

// Which of its operands' NaNs an instruction passes on is for the compiler to choose.
template <class Float>
inline Float with_plain_nan(Float number) {
  return is_nan(number) ? Float(bit_cast<f32>(0x7fc00000)) : number;
}

inline i32 exponent_field(f64 number) { return i32(bit_cast<u64>(number) >> 52) & 0x7ff; }

// Sort to odd, after which rounding to a 16-bit float is as good as having rounded once.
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
