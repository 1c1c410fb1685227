// Narrows a result to the caller's type, and stores it.
#pragma once

#include "templates/abi.cuh"
#include "templates/convert.cuh"

namespace redux::kernel {

// Which element of the outputs a result goes to.
struct Place {
  const Arguments& arguments;
  u64 at;
};

template <class T>
inline void store_element(void* to, u64 at, T element) {
  static_cast<T*>(to)[at] = element;
}

// The host never asks for a float as an integer, nor for an integer as a 16-bit float.
template <class Number>
inline void store_number(void* to, u64 at, Encoding encoding, Number number) {
  if (encoding == Encoding::f32) store_element(to, at, f32(number));
  if (encoding == Encoding::f64) store_element(to, at, f64(number));
  if constexpr (is_float<Number>) {
    if (encoding == Encoding::f16) store_element(to, at, f32_to_f16(to_f32_sticky(number)));
    if (encoding == Encoding::bf16) store_element(to, at, f32_to_bf16(to_f32_sticky(number)));
  } else {
    if (encoding == Encoding::int8) store_element(to, at, u8(number));
    if (encoding == Encoding::int16) store_element(to, at, u16(number));
    if (encoding == Encoding::int32) store_element(to, at, u32(number));
    if (encoding == Encoding::int64) store_element(to, at, u64(number));
  }
}

template <class Number>
inline void store_value(Place place, Number number) {
  const Arguments& arguments = place.arguments;
  if (arguments.value) store_number(arguments.value, place.at, arguments.value_encoding, number);
}

inline void store_index(Place place, i64 index) {
  const Arguments& arguments = place.arguments;
  if (arguments.second && arguments.second_encoding == Encoding::int32) {
    store_element(arguments.second, place.at, i32(index));
  } else if (arguments.second) {
    store_element(arguments.second, place.at, index);
  }
}

template <class Op>
inline void store_total(Place place, typename Op::Accumulator total) {
  if constexpr (requires { Op::store(place, total); }) {
    Op::store(place, total);
  } else {
    store_value(place, Op::result(total));
    if constexpr (requires { Op::index(total); }) store_index(place, Op::index(total));
  }
}

}  // namespace redux::kernel
