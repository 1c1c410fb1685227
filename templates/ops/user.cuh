// Fits the user's own operator to the stages, and says plainly what it lacks.
#pragma once

#include "templates/core/store.cuh"
#include "templates/ops/user_constants.cuh"

// The user's source stands in this namespace. These names are all that it is promised.
namespace user {

using namespace user_constants;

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

// The element of an input of T, as the user's operator sees it.
template <class T>
using UserElement = If<is_same<T, b8>, bool, T>;

// The user's `Operator` is a struct, or a template that takes the element type.
template <class T, template <class> class Operator>
Operator<UserElement<T>> instance_of();
template <class T, class Operator>
Operator instance_of();

// It forwards and does not inherit, so that no helper of the user's is taken for one of our hooks.
template <class T, class Operator>
struct UserOperator {
  using Element = T;
  using Accumulator = typename Operator::Accumulator;

  static_assert(is_same<UserElement<T>, typename Operator::Element>,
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

  static constexpr OperatorTraits traits() {
    return {.result_bytes = sizeof(Result),
            .is_float = is_float<Result>,
            .is_signed = Result(-1) < Result(1),
            .has_index = has_index};
  }

  static Accumulator identity() { return Operator::identity(); }
  static Accumulator fold(Accumulator total, T element, u64 index) {
    if constexpr (is_same<T, b8>) {
      return Operator::fold(total, to_number(element), index);
    } else {
      return Operator::fold(total, element, index);
    }
  }
  static Accumulator combine(Accumulator a, Accumulator b) { return Operator::combine(a, b); }
  static Result result(Accumulator total) { return Operator::result(total); }
  static i64 index(Accumulator total) {
    if constexpr (has_index) return Operator::index(total);
    return -1;
  }

  // To any type of number, by C's conversion.
  static void store(Place place, Accumulator total) {
    const Result result = Operator::result(total);
    const Encoding encoding = place.arguments.value_encoding;
    if constexpr (is_float<Result>) {
      if (encoding > Encoding::int64) {
        store_value(place, result);
      } else {
        store_value(place, result < 0 ? u64(i64(result)) : u64(result));
      }
    } else if (encoding == Encoding::f16 || encoding == Encoding::bf16) {
      store_value(place, f64(result));
    } else {
      store_value(place, result);
    }
    store_index(place, index(total));
  }
};

}  // namespace redux::kernel
