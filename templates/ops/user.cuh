// Fits the user's own operator to the stages, and says plainly what it lacks.
#pragma once

#include "templates/store.cuh"

// What a C programmer would get from headers, which NVRTC lacks.
#define INFINITY (__int_as_float(0x7f800000))
#define NAN (__int_as_float(0x7fc00000))
#define FLT_MAX 0x1.fffffep127F
#define DBL_MAX 0x1.fffffffffffffp1023

// The user's source stands in this namespace. These names are all that it is promised.
namespace user {

using redux::kernel::f16, redux::kernel::bf16, redux::kernel::f32, redux::kernel::f64;
using redux::kernel::f8e4m3, redux::kernel::f8e5m2;
using redux::kernel::i8, redux::kernel::i16, redux::kernel::i32, redux::kernel::i64;
using redux::kernel::lesser, redux::kernel::greater, redux::kernel::to_number;
using redux::kernel::u8, redux::kernel::u16, redux::kernel::u32, redux::kernel::u64;

using int8_t = i8;
using int16_t = i16;
using int32_t = i32;
using int64_t = i64;
using uint8_t = u8;
using uint16_t = u16;
using uint32_t = u32;
using uint64_t = u64;

}  // namespace user

namespace redux::kernel {

// The user's `Operator` is a struct, or a template that takes the element type.
template <class T, template <class> class Operator>
Operator<T> instance_of();
template <class T, class Operator>
Operator instance_of();

// It forwards and does not inherit, so that no helper of the user's is taken for one of our hooks.
template <class T, class Operator>
struct UserOperator {
  using Element = T;
  using Accumulator = typename Operator::Accumulator;

  static_assert(is_same<T, typename Operator::Element>,
                "the operator's Element is not the input's dtype");
  static_assert(sizeof(Accumulator) <= max_partial_bytes,
                "the operator's Accumulator is larger than 64 bytes");
  static_assert(sizeof(Accumulator) % 4 == 0,
                "the size of the operator's Accumulator must be a multiple of 4 bytes");

  static constexpr bool has_index = requires(Accumulator total) { Operator::index(total); };
  static_assert(
      has_index || !requires { &Operator::index; },
      "the operator's index must be a static function of one Accumulator");

  static constexpr bool folds_in_order = true;

  using Result = decltype(+Operator::result(Operator::identity()));

  static Accumulator identity() { return Operator::identity(); }
  static Accumulator fold(Accumulator total, T element, u64 index) {
    return Operator::fold(total, element, index);
  }
  static Accumulator combine(Accumulator a, Accumulator b) { return Operator::combine(a, b); }
  static Result result(Accumulator total) { return Operator::result(total); }
  static i64 index(Accumulator total) {
    if constexpr (has_index) return Operator::index(total);
    return -1;
  }

  // The host does not know the result's type, or whether there is an index, so all are served.
  static void store(Place place, Accumulator total) {
    const Result result = Operator::result(total);
    if (place.arguments.value_encoding <= Encoding::int64) {
      store_value(place, If<is_float<Result>, i64, Result>(result));
    } else {
      store_value(place, If<is_float<Result>, Result, f64>(result));
    }
    store_index(place, index(total));
  }
};

}  // namespace redux::kernel
