// Element types and the few type traits that the kernels need. NVRTC has no standard library,
// and libcu++ would make each compile many times slower.
#pragma once

namespace redux::kernel {

using i8 = signed char;
using i16 = short;
using i32 = int;
using i64 = long long;
using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;

struct f16 {
  u16 bits;
};
struct bf16 {
  u16 bits;
};
struct f8e4m3 {
  u8 bits;
};
struct f8e5m2 {
  u8 bits;
};

// A bool as it lies in memory, where any byte but 0 is true.
struct b8 {
  u8 bits;
};

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <bool condition, class Then, class Else>
struct Choose {
  using Type = Then;
};
template <class Then, class Else>
struct Choose<false, Then, Else> {
  using Type = Else;
};
template <bool condition, class Then, class Else>
using If = typename Choose<condition, Then, Else>::Type;

template <class T>
inline constexpr bool is_half = is_same<T, f16> || is_same<T, bf16>;
template <class T>
inline constexpr bool is_f8 = is_same<T, f8e4m3> || is_same<T, f8e5m2>;
template <class T>
inline constexpr bool is_float = is_f8<T> || is_half<T> || is_same<T, f32> || is_same<T, f64>;
template <class T>
inline constexpr bool is_signed_integer =
    is_same<T, i8> || is_same<T, i16> || is_same<T, i32> || is_same<T, i64>;

// The unsigned integer as wide as T.
template <class T>
using Bits = If<sizeof(T) == 1, u8, If<sizeof(T) == 2, u16, If<sizeof(T) == 4, u32, u64>>>;

template <class T>
inline constexpr u64 infinity_bits = is_same<T, f16>    ? 0x7c00
                                     : is_same<T, bf16> ? 0x7f80
                                     : is_same<T, f32>  ? 0x7f800000
                                                        : 0x7ff0000000000000;

// Any value as 32-bit words: the unit of loads, shuffles and mailbox slots.
template <class T>
struct Words {
  static_assert(sizeof(T) % 4 == 0);
  static constexpr int count = sizeof(T) / 4;
  u32 word[count];
};

template <class Number>
constexpr bool is_nan(Number number) {
  return number != number;  // NOLINT(misc-redundant-expression)
}

// Unlike &&, it evaluates both sides, and so needs no branch.
constexpr bool both(bool a, bool b) { return a & b; }

template <class T>
constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
constexpr T greater(T a, T b) {
  return b > a ? b : a;
}

// What a loop's counter has left, as far as 32 bits need to tell.
inline i32 left_of(u64 count, u64 done) {
  return done < count ? i32(lesser<u64>(count - done, 1 << 30)) : 0;
}

}  // namespace redux::kernel
