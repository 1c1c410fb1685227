// The operator `prod`.
#pragma once

#include "templates/core/block.cuh"
#include "templates/ops/mapped.cuh"

namespace redux::kernel {

// The exponent is kept apart. Otherwise the order, which tuning picks, would decide whether a
// product overflows on its way, or meets zero times infinity.
template <class T>
struct FloatProd {
  using Element = T;

  struct Accumulator {
    f64 fraction;  // once combined, of a magnitude in [1, 2), or else zero, infinite or NaN
    i64 exponent;
  };

  static Accumulator identity() { return {1, 0}; }

  static Accumulator fold(Accumulator total, T element, u64) {
    return combine(total, of([&](auto visit) { visit(element); }));
  }

  static Accumulator combine(Accumulator a, Accumulator b) {
    return split(a.fraction * b.fraction, a.exponent + b.exponent);
  }

  // Once split, a warp's fractions cannot overflow.
  static Accumulator reduce_warp(Accumulator total) {
    total = split(total.fraction, total.exponent);
#pragma unroll
    for (int mask = warp_size / 2; mask > 0; mask /= 2)
      total.fraction *= shuffle_value_xor(total.fraction, mask);
    return split(total.fraction, i64(warp_add_long(u64(total.exponent))));
  }

  static f64 result(Accumulator total) {
    const auto exponent = i32(greater<i64>(lesser<i64>(total.exponent, 2000), -2000));
    return with_plain_nan(times_power_of_two(total.fraction, exponent));
  }

  template <class Loaded>
  using Folder = BatchFolder<FloatProd>;

  // Four narrower floats cannot take a fraction out of the range of an f64, but one f64 can. Each
  // four is split by itself, so that none waits for the one before.
  static Accumulator of(auto for_each_element) {
    Accumulator total = identity();
    const auto multiply = [&](Accumulator factor) {
      total = {total.fraction * factor.fraction, total.exponent + factor.exponent};
    };
    f64 latest = 1;
    int count = 0;
    for_each_element([&](T element) {
      const auto number = f64(to_number(element));
      if constexpr (sizeof(T) == 8) {
        const bool is_subnormal = exponent_field(number) == 0;
        multiply(split(is_subnormal ? number * 0x1p64 : number, is_subnormal ? -64 : 0));
      } else {
        latest *= number;
        if (++count % 4 != 0) return;
        multiply(split(latest, 0));
        latest = 1;
      }
    });
    multiply({latest, 0});  // at most three, which the next combine() splits
    return total;
  }

  static Accumulator split(f64 number, i64 exponent) {
    const i32 field = exponent_field(number);
    const i64 excess = field == 0 || field == 0x7ff ? 0 : field - 1023;
    return {bit_cast<f64>(bit_cast<u64>(number) - (u64(excess) << 52)), exponent + excess};
  }
};

// Multiplies unsigned, where wrapping is defined.
template <class T, class Total>
struct IntegerProd {
  using Element = T;
  using Accumulator = u64;

  static u64 identity() { return 1; }
  static u64 fold(u64 total, T element, u64) { return total * u64(element); }
  static u64 combine(u64 a, u64 b) { return a * b; }
  static Total result(u64 total) { return Total(total); }
};

template <class T, class Total, bool skips_nan>
using Prod =
    If<is_float<Total>, Skipping<skips_nan, StandIn::one, FloatProd<T>>, IntegerProd<T, Total>>;

}  // namespace redux::kernel
