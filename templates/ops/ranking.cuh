// Maps elements to unsigned ranks, where the higher rank wins. That turns the minimum or maximum
// of any dtype, NaN and signed zeros included, into the one maximum that the hardware has.
#pragma once

#include "templates/convert.cuh"

namespace redux::kernel {

inline u64 warp_max(u64 value) {
  const u32 high = warp_max(u32(value >> 32));
  return u64{high} << 32 | warp_max(u32(value >> 32) == high ? u32(value) : 0);
}

template <class T, bool largest>
struct Ranking {
  using Rank = If<sizeof(T) == 8, u64, u32>;

  static constexpr Rank top = is_same<T, bool> ? 1 : Bits<T>(~Bits<T>{0});  // NaN, among floats
  static constexpr Rank sign = top / 2 + 1;
  static constexpr Rank flip = largest ? 0 : top;
  static constexpr Rank infinity = Rank(is_same<T, f16>    ? 0x7c00
                                        : is_same<T, bf16> ? 0x7f80
                                        : is_same<T, f32>  ? 0x7f800000
                                                           : 0x7ff0000000000000);

  static Rank of(T element) {
    const Rank bits = bit_cast<Bits<T>>(element);
    if constexpr (is_float<T>) {
      return (bits & ~sign) > infinity ? top : bits ^ (bits & sign ? top : sign) ^ flip;
    } else {
      return bits ^ (is_signed_integer<T> ? sign : 0) ^ flip;
    }
  }

  // Rank 0 stands for no element, and gives the value that loses to all others.
  static T element(Rank rank) {
    if constexpr (is_float<T>) {
      const Rank ordered = greater(rank, sign - 1 - infinity) ^ flip;
      return bit_cast<T>(Bits<T>(rank == top ? sign - 1 : ordered ^ (ordered & sign ? sign : top)));
    } else {
      return bit_cast<T>(Bits<T>(rank ^ flip ^ (is_signed_integer<T> ? sign : 0)));
    }
  }

  // The same for elements that compare equal: -0 and +0 have neighbouring ranks, and one level.
  static Rank level(Rank rank) { return is_float<T> && rank == sign - 1 ? sign : rank; }

  // On numbers, which is quicker than on ranks. It takes the zeros, and all NaNs, as equal.
  template <class Number>
  static bool beats(Number a, Number b) {
    return both(largest ? !(a <= b) : !(a >= b), !is_nan(b));
  }

  // Bytes go through the 16-bit instruction, where the upper byte of each half decides.
  using Lane = If<is_same<T, i8>, i16, If<sizeof(T) == 1, u16, T>>;
  static constexpr bool is_packed = has_extreme_packed<Lane>;

  // Unless is_packed, it may give either zero where there are both.
  template <class Loaded>
  static T best_of(const Loaded& vector) {
    if constexpr (is_packed) {
      u32 best = vector.word[0];
#pragma unroll
      for (int i = 0; i < Loaded::words; ++i) {
        if (i > 0) best = extreme_packed<Lane, largest>(best, vector.word[i]);
        if (sizeof(T) == 1) best = extreme_packed<Lane, largest>(best, vector.word[i] << 8);
      }
      if (sizeof(T) < 4) best = extreme_packed<Lane, largest>(best, best << 16);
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
