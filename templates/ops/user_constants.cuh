// The constants and overloads that a C++ programmer would get from headers, which NVRTC lacks.
#pragma once

#include "templates/core/types.cuh"

#define INFINITY (__int_as_float(0x7f800000))
#define NAN (__int_as_float(0x7fc00000))
#define FLT_MAX 0x1.fffffep127F
#define DBL_MAX 0x1.fffffffffffffp1023

// Not macros, and a namespace further out, so that a source may also define them itself.
namespace user_constants {

inline constexpr int CHAR_BIT = 8;
inline constexpr int SCHAR_MAX = 127, SCHAR_MIN = -128, UCHAR_MAX = 255;
inline constexpr int SHRT_MAX = 32767, SHRT_MIN = -32768, USHRT_MAX = 65535;
inline constexpr int INT_MAX = 0x7fffffff, INT_MIN = -INT_MAX - 1;
inline constexpr long LONG_MAX = 0x7fffffffffffffff, LONG_MIN = -LONG_MAX - 1;
inline constexpr long long LLONG_MAX = LONG_MAX, LLONG_MIN = LONG_MIN;
inline constexpr unsigned UINT_MAX = ~0U;
inline constexpr unsigned long ULONG_MAX = ~0UL, SIZE_MAX = ULONG_MAX;
inline constexpr unsigned long long ULLONG_MAX = ULONG_MAX;

inline constexpr int INT8_MAX = SCHAR_MAX, INT8_MIN = SCHAR_MIN, UINT8_MAX = UCHAR_MAX;
inline constexpr int INT16_MAX = SHRT_MAX, INT16_MIN = SHRT_MIN, UINT16_MAX = USHRT_MAX;
inline constexpr int INT32_MAX = INT_MAX, INT32_MIN = INT_MIN;
inline constexpr long long INT64_MAX = LLONG_MAX, INT64_MIN = LLONG_MIN;
inline constexpr unsigned UINT32_MAX = UINT_MAX;
inline constexpr unsigned long long UINT64_MAX = ULLONG_MAX;

inline constexpr float FLT_MIN = 0x1p-126F, FLT_EPSILON = 0x1p-23F;
inline constexpr double DBL_MIN = 0x1p-1022, DBL_EPSILON = 0x1p-52;
inline constexpr double M_PI = 3.141592653589793, M_E = 2.718281828459045;
inline constexpr double M_LN2 = 0.6931471805599453, M_SQRT2 = 1.4142135623730951;

}  // namespace user_constants

// Without these, an integer would suit the overloads for float and double equally well.
#define REDUX_OF_INTEGERS(name)                                                    \
  template <class Integer>                                                         \
  requires(!redux::kernel::is_float<Integer>) inline double name(Integer number) { \
    return name(double(number));                                                   \
  }
REDUX_OF_INTEGERS(fabs)
REDUX_OF_INTEGERS(sqrt)
REDUX_OF_INTEGERS(exp)
REDUX_OF_INTEGERS(log)
REDUX_OF_INTEGERS(log2)
REDUX_OF_INTEGERS(log10)
REDUX_OF_INTEGERS(sin)
REDUX_OF_INTEGERS(cos)

#define REDUX_OF_MIXED(name)                                                                      \
  template <class A, class B>                                                                     \
  requires(redux::kernel::is_float<A> != redux::kernel::is_float<B>) inline auto name(A a, B b) { \
    return name(decltype(a + b)(a), decltype(a + b)(b));                                          \
  }
REDUX_OF_MIXED(min)
REDUX_OF_MIXED(max)
