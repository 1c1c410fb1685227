// Maps elements to unsigned ranks, where the higher rank wins. That turns the minimum or maximum
// of any dtype, NaN and signed zeros included, into the one maximum that the hardware has.
#pragma once

#include "templates/core/convert.cuh"

namespace redux::kernel {

inline u64 warp_max(u64 value) {
  const u32 high = warp_max(u32(value >> 32));
  return u64{high} << 32 | warp_max(u32(value >> 32) == high ? u32(value) : 0);
}

template <class T, bool largest, bool skips_nan>
struct Ranking {
  using Rank = If<sizeof(T) == 8, u64, u32>;

  static constexpr Rank top = is_same<T, bool> ? 1 : Bits<T>(~Bits<T>{0});
  static constexpr Rank sign = top / 2 + 1;
  static constexpr Rank flip = largest ? 0 : top;
  static constexpr auto infinity = Rank(infinity_bits<T>);
  // A NaN that is skipped loses to every number, but still tells that there was an element.
  static constexpr Rank nan = skips_nan ? 1 : top;

  static Rank of(T element) {
    const Rank bits = bit_cast<Bits<T>>(element);
    if constexpr (is_float<T>) {
      return (bits & ~sign) > infinity ? nan : bits ^ (bits & sign ? top : sign) ^ flip;
    } else {
      return bits ^ (is_signed_integer<T> ? sign : 0) ^ flip;
    }
  }

  // Rank 0 stands for no element, and gives the value that loses to all others.
  static T element(Rank rank) {
    if constexpr (is_float<T>) {
      const Rank ordered = greater(rank, sign - 1 - infinity) ^ flip;
      return bit_cast<T>(Bits<T>(rank == nan ? sign - 1 : ordered ^ (ordered & sign ? sign : top)));
    } else {
      return bit_cast<T>(Bits<T>(rank ^ flip ^ (is_signed_integer<T> ? sign : 0)));
    }
  }

  // The same as a number. A map ranks integers in 64 bits, but its result may have a narrower
  // `Range`, and that of no element must lose to all others there.
  template <class Range>
  static auto number_in(Rank rank) {
    if constexpr (sizeof(Range) < sizeof(T)) {
      using Narrow = decltype(to_number(Range{}));
      if (rank == 0) return T(Ranking<Narrow, largest, false>::element(0));
    }
    return to_number(element(rank));
  }

  // An element that beats no other.
  static T weakest() { return element(skips_nan ? nan : 0); }

  // The same for elements that compare equal: -0 and +0 have neighbouring ranks, and one level.
  static Rank level(Rank rank) { return is_float<T> && rank == sign - 1 ? sign : rank; }

  // On numbers, which is quicker than on ranks. It takes the zeros, and all NaNs, as equal.
  template <class Number>
  static bool beats(Number a, Number b) {
    return both(largest ? !(a <= b) : !(a >= b), !is_nan(skips_nan ? a : b));
  }

  // Bytes go through the 16-bit instruction, where the upper byte of each half decides.
  using Lane = If<is_same<T, i8>, i16, If<sizeof(T) == 1, u16, T>>;
  static constexpr bool is_packed = has_extreme_packed<Lane>;

  static u32 pick(u32 a, u32 b) { return extreme_packed<Lane, largest, skips_nan>(a, b); }

  // Unless is_packed, it may give either zero where there are both.
  template <class Loaded>
  static T best_of(const Loaded& vector) {
    if constexpr (is_packed) {
      u32 best = vector.word[0];
#pragma unroll
      for (int i = 0; i < Loaded::words; ++i) {
        if (i > 0) best = pick(best, vector.word[i]);
        if (sizeof(T) == 1) best = pick(best, vector.word[i] << 8);
      }
      if (sizeof(T) < 4) best = pick(best, best << 16);
      return bit_cast<T>(Bits<T>(best >> (32 - 8 * sizeof(T))));
    } else {
      T best = vector[0];
#pragma unroll
      for (int lane = 1; lane < Loaded::lanes; ++lane) {
        if (beats(to_number(vector[lane]), to_number(best))) best = vector[lane];
      }
      return best;
    }
  }
};

}  // namespace redux::kernel
