// What each element adds to an exact sum: one or two terms, which are whole numbers times powers of
// two.
#pragma once

#include "templates/exact/digits.cuh"
#include "templates/ops/mapped.cuh"

namespace redux::kernel {

template <class Tally>
struct Term {
  u64 significand;  // of up to 53 bits
  u32 field;        // how far it is shifted; and if it is negative, 32 more for each bin
  typename Tally::Float special;  // if this is not finite, it counts in place of the term
};

// A subnormal has no leading 1, and is doubled instead, as its exponent field is one short.
inline Term<TallyOf<f32>> term_of(f32 number) {
  const auto raw = bit_cast<u32>(number);
  return {(raw & 0x7fffff) + bit_cast<u32>(lesser_magnitude(number, 0x1p-126F)), raw >> 23, number};
}

inline Term<TallyOf<f64>> term_of(f64 number) {
  constexpr u64 leading_one = u64{1} << 52;
  const auto raw = bit_cast<u64>(number);
  return {(raw & (leading_one - 1)) + lesser(raw << 1 >> 1, leading_one), u32(raw >> 52), number};
}

// Integers come only to a mean.
template <class T>
struct OwnTerms {
  using Tally = TallyOf<If<is_float<T> && sizeof(T) < 8, f32, f64>>;

  static auto of(T element) {
    if constexpr (is_float<T> || sizeof(T) < 8) {
      return Values<Term<Tally>, 1>{{term_of(typename Tally::Float(to_number(element)))}};
    } else {
      return Values<Term<Tally>, 2>{
          {term_of(f64(u32(element))), term_of(f64(element >> 32) * 0x1p32)}};
    }
  }
};

// The significands are multiplied as integers, so nothing overflows or underflows.
template <class T, bool skips_nan>
struct ProductTerms {
  using Float = decltype(to_number(T{}));
  using Tally = TallyOf<Float, 2>;

  static auto of(T x) { return of(Zip<T, 2>{{x, x}}); }

  static auto of(Zip<T, 2> pair) {
    const bool is_skipped =
        skips_nan && (is_nan(to_number(pair.part[0])) || is_nan(to_number(pair.part[1])));
    const Float x = is_skipped ? 0 : to_number(pair.part[0]);
    const Float y = is_skipped ? 0 : to_number(pair.part[1]);
    const auto a = term_of(x);
    const auto b = term_of(y);
    constexpr u32 sign = 32 * TallyOf<Float>::bins;
    const u32 field =
        a.field % sign + b.field % sign + (a.field ^ b.field) / sign * 32 * Tally::bins;
    const Float special = is_nan(fma(x, Float{0}, y * 0)) ? x * y : 0;
    const u64 low = a.significand * b.significand;
    if constexpr (Tally::is_f32) {
      return Values<Term<Tally>, 1>{{{low, field, special}}};
    } else {
      const u64 high = multiply_high(a.significand, b.significand) << 11 | low >> 53;
      return Values<Term<Tally>, 2>{{{low << 11 >> 11, field, special}, {high, field + 53, 0}}};
    }
  }
};

}  // namespace redux::kernel
