// An exact sum as a long integer, and its one rounding. The host uses this too.
//
// A tally is three counts, then digits in base 2^32, the lowest first. Each is a signed 64-bit
// word, so tallies merge by plain addition, with room to spare for the carries.
#pragma once

#include "templates/core/arguments.cuh"

namespace redux::kernel {

enum TallyWord { nans, plus_infinities, minus_infinities, first_digit };

// The tally that serves sums of f32 or of f64, or of their products. Its digits hold any 2^52.
template <class Number, int factors = 1>
struct TallyOf {
  using Float = Number;

  static constexpr bool is_f32 = sizeof(Float) == 4;
  static constexpr int digits = factors == 1 ? (is_f32 ? 11 : 68) : (is_f32 ? 20 : 134);
  static constexpr int words = first_digit + digits;
  static constexpr int lowest_exponent = factors * (is_f32 ? -150 : -1075);
  static constexpr int unroll = is_f32 ? digits : 4;  // more would cost the fold registers

  // Of bins.cuh: those of each sign, and the words that a shifted significand fills.
  static constexpr int bins = factors == 1 ? (is_f32 ? 8 : 64) : (is_f32 ? 16 : 130);
  static constexpr int low_words = is_f32 && factors == 1 ? 1 : 2;
};

// What callers get and merge. A merged one counts its parts, and has the sum of their versions.
template <class Widest, i64 version>
struct StateOf {
  using Tally = Widest;
  static constexpr i64 current_version = version;

  i64 parts;
  i64 versions;
  i64 tally[Tally::words];

  bool is_valid() const { return parts > 0 && u64(versions) == u64(parts) * current_version; }
};

using ExactState = StateOf<TallyOf<f64>, 1>;
using WideExactState = StateOf<TallyOf<f64, 2>, 2>;

// Wraps, since a caller's state may hold anything.
inline i64 plus(i64 a, i64 b) { return i64(u64(a) + u64(b)); }

// Brings each digit but the last into [0, 2^32).
inline void carry_digits(i64* digits, int count) {
#pragma unroll 1
  for (int i = 0; i + 1 < count; ++i) {
    digits[i + 1] = plus(digits[i + 1], digits[i] >> 32);
    digits[i] = u32(digits[i]);
  }
}

struct FloatFormat {
  int width;
  int precision;

  static FloatFormat of(Encoding encoding) {
    if (encoding == Encoding::f64) return {64, 53};
    if (encoding == Encoding::f32) return {32, 24};
    return {16, encoding == Encoding::f16 ? 11 : 8};
  }

  u64 sign() const { return u64{1} << (width - 1); }
  u64 infinity() const { return (sign() - 1) >> (precision - 1) << (precision - 1); }
  u64 nan() const { return infinity() | u64{1} << (precision - 2); }

  // To nearest-even. The significand's top bit is set, and is worth 2^exponent.
  u64 round(u64 significand, int exponent) const {
    const int least_exponent = 2 - (1 << (width - precision - 1));
    if (exponent > 1 - least_exponent) return infinity();
    const int dropped = 64 - precision + greater(least_exponent - exponent, 0);
    if (dropped > 64) return 0;
    const u64 kept = significand >> 1 >> (dropped - 1);
    const u64 rest = significand << (64 - dropped);
    const bool rounds_up = (rest | (kept & 1)) > u64{1} << 63;
    // A carry out of the significand raises the exponent, up to infinity.
    return (u64(greater(exponent - least_exponent, 0)) << (precision - 1)) + kept + rounds_up;
  }
};

// The leading bits of a positive number, whose digits come lowest first.
class LeadingBits {
 public:
  void push(u32 digit) {
    const bool was_inexact = is_inexact_;
    is_inexact_ |= u32(window_) != 0;
    if (digit != 0) lead_ = {digit, window_, was_inexact, pushed_};
    window_ = u64{digit} << 32 | window_ >> 32;
    ++pushed_;
  }

  u64 round(FloatFormat format, int lowest_exponent) const {
    if (lead_.digit == 0) return 0;
    int zeros = 0;
    for (int step = 16; step > 0; step /= 2) {
      if (lead_.digit << zeros >> (32 - step) == 0) zeros += step;
    }
    const bool is_inexact = lead_.is_inexact || lead_.below << 32 << zeros != 0;
    return format.round(u64{lead_.digit} << 32 << zeros | lead_.below >> (32 - zeros) | is_inexact,
                        lowest_exponent + 32 * lead_.place + 31 - zeros);
  }

 private:
  struct Lead {
    u32 digit;  // the highest so far that is not zero
    u64 below;  // the two under it
    bool is_inexact;
    int place;
  };

  Lead lead_{};
  u64 window_ = 0;           // the last two digits
  bool is_inexact_ = false;  // whether any before those is not zero
  int pushed_ = 0;
};

// The bits of a sum that is not finite, or else 0.
inline u64 special_bits(const i64* tally, FloatFormat format) {
  const bool has_plus = tally[plus_infinities] != 0;
  const bool has_minus = tally[minus_infinities] != 0;
  if (tally[nans] != 0 || (has_plus && has_minus)) return format.nan();
  return has_plus || has_minus ? format.infinity() | (has_minus ? format.sign() : 0) : 0;
}

// The bits of the nearest float. A sum of exactly zero gives +0.
template <class Tally>
inline u64 round_tally(const i64* tally, FloatFormat format) {
  if (const u64 special = special_bits(tally, format)) return special;

  const i64* digits = tally + first_digit;
  i64 carry = 0;
#pragma unroll Tally::unroll
  for (int i = 0; i < Tally::digits; ++i) carry = plus(digits[i], carry) >> 32;
  const bool is_negative = carry < 0;

  LeadingBits bits;
  carry = 0;
#pragma unroll Tally::unroll
  for (int i = 0; i < Tally::digits; ++i) {
    const i64 digit = plus(is_negative ? plus(~digits[i], 1) : digits[i], carry);
    bits.push(u32(digit));
    carry = digit >> 32;
  }
  bits.push(u32(carry));
  return bits.round(format, Tally::lowest_exponent) | (is_negative ? format.sign() : 0);
}

// The same of the sum divided by a count of up to 2^52. It uses the tally up.
template <class Tally>
inline u64 round_quotient(i64* tally, u64 count, FloatFormat format) {
  if (count == 0) return format.nan();
  if (const u64 special = special_bits(tally, format)) return special;

  i64* digits = tally + first_digit;
  carry_digits(digits, Tally::digits);
  const bool is_negative = digits[Tally::digits - 1] < 0;
  if (is_negative) {
#pragma unroll 1
    for (int i = 0; i < Tally::digits; ++i) digits[i] = -digits[i];
    carry_digits(digits, Tally::digits);
  }
  int end = Tally::digits;
#pragma unroll 1
  while (end > 0 && digits[end - 1] == 0) --end;

  // Long division of so many leading digits leaves more bits than any float has.
  constexpr int leading = 5;
  u32 quotient[leading];
  u64 rest = 0;
#pragma unroll
  for (u32& word : quotient) {
    word = --end < 0 ? 0 : u32(digits[end]);
#pragma unroll 4
    for (int bit = 0; bit < 32; ++bit) {
      rest = 2 * rest + (word >> 31);
      word = 2 * word + (rest >= count);
      if (rest >= count) rest -= count;
    }
  }
#pragma unroll 1
  for (int i = 0; i < end; ++i) rest |= u64(digits[i]);

  LeadingBits bits;
  bits.push(rest != 0);
#pragma unroll
  for (int i = leading - 1; i >= 0; --i) bits.push(quotient[i]);
  return bits.round(format, Tally::lowest_exponent + 32 * (end - 1)) |
         (is_negative ? format.sign() : 0);
}

// Equal sums give equal states.
template <class Tally, class State>
inline void write_state(i64* tally, State& state) {
  using Widest = typename State::Tally;
  constexpr int offset = Tally::lowest_exponent - Widest::lowest_exponent;
  const bool is_finite = (tally[nans] | tally[plus_infinities] | tally[minus_infinities]) == 0;
  carry_digits(tally + first_digit, Tally::digits);

  state.parts = 1;
  state.versions = State::current_version;
  for (int i = 0; i < first_digit; ++i) state.tally[i] = tally[i];
  i64 carry = 0;
#pragma unroll 1
  for (int i = 0; i < Widest::digits; ++i) {
    const int place = i - offset / 32;
    const bool has_digit = is_finite && place >= 0 && place < Tally::digits;
    const i64 digit =
        carry + (has_digit ? tally[first_digit + place] * (i64{1} << offset % 32) : 0);
    state.tally[first_digit + i] = i + 1 < Widest::digits ? u32(digit) : digit;
    carry = digit >> 32;
  }
}

}  // namespace redux::kernel
