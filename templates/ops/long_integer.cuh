// An integer of 192 bits. No sum of 64-bit integers, or of their products, can wrap it.
#pragma once

#include "templates/core/intrinsics.cuh"

namespace redux::kernel {

struct LongInteger {
  u64 low;
  u64 middle;
  u64 high;  // has the sign

  template <class Integer>
  static LongInteger of(Integer value) {
    return {u64(value), sign_of(value), sign_of(value)};
  }

  static LongInteger of(LongInteger value) { return value; }

  template <class Integer>
  static LongInteger product(Integer a, Integer b) {
    if constexpr (sizeof(Integer) < 8) {
      using Wide = If<is_signed_integer<Integer>, i64, u64>;
      return of(Wide(a) * Wide(b));
    } else {
      const u64 upper = multiply_high(a, b) - (sign_of(a) & b) - (sign_of(b) & a);
      return {u64(a) * u64(b), upper, sign_of(Integer(upper))};
    }
  }

  LongInteger operator+(LongInteger other) const {
    const u64 lows = low + other.low;
    const u64 middles = middle + other.middle;
    const u64 carried = middles + u64{lows < low};
    return {lows, carried, high + other.high + u64{middles < middle} + u64{carried < middles}};
  }

  // Rounded once, to the precision of a Float.
  template <class Float>
  f64 rounded() const {
    const bool is_negative = i64(high) < 0;
    LongInteger rest = is_negative ? LongInteger{~low, ~middle, ~high} + of(1) : *this;
    // What is shifted out sticks to the lowest bit, which lies well below any that rounding keeps.
    i32 exponent = 0;
#pragma unroll 1
    for (; (rest.middle | rest.high) != 0; exponent += 8) {
      rest = {rest.low >> 8 | rest.middle << 56 | u64{u8(rest.low) != 0},
              rest.middle >> 8 | rest.high << 56, rest.high >> 8};
    }
    const f64 magnitude = times_power_of_two(Float(rest.low), exponent);
    return is_negative ? -magnitude : magnitude;
  }

 private:
  // All ones for a negative value.
  template <class Integer>
  static u64 sign_of(Integer value) {
    return is_signed_integer<Integer> ? u64(i64(value) >> 63) : 0;
  }
};

}  // namespace redux::kernel
