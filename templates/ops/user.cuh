// Fits the user's own operator to the stages, and says plainly what it lacks.
#pragma once

#include "templates/store.cuh"

// What a C programmer would get from headers, which NVRTC lacks.
#define INFINITY (__int_as_float(0x7f800000))
#define NAN (__int_as_float(0x7fc00000))
#define FLT_MAX 0x1.fffffep127F
#define DBL_MAX 0x1.fffffffffffffp1023

namespace redux::kernel {

using int32_t = i32;
using int64_t = i64;
using uint32_t = u32;
using uint64_t = u64;

// The user's `Operator` is a struct, or a template that takes the element type.
template <class T, template <class> class Operator>
Operator<T> instance_of();
template <class T, class Operator>
Operator instance_of();

template <class T, class Operator>
struct UserOperator : Operator {
  using Accumulator = typename Operator::Accumulator;

  static_assert(is_same<T, typename Operator::Element>,
                "the operator's Element is not the input's dtype");
  static_assert(sizeof(Accumulator) <= max_partial_bytes,
                "the operator's Accumulator is larger than 64 bytes");
  static_assert(sizeof(Accumulator) % 4 == 0,
                "the size of the operator's Accumulator must be a multiple of 4 bytes");

  static constexpr bool folds_in_order = true;

  using Result = decltype(+Operator::result(Operator::identity()));

  // The host does not know the result's type, or whether there is an index, so all are served.
  static void store(Place place, Accumulator total) {
    const Result result = Operator::result(total);
    if (place.arguments.value_encoding <= Encoding::int64) {
      store_value(place, If<is_float<Result>, i64, Result>(result));
    } else {
      store_value(place, If<is_float<Result>, Result, f64>(result));
    }
    if constexpr (requires { Operator::index(total); }) {
      store_index(place, Operator::index(total));
    } else {
      store_index(place, -1);
    }
  }
};

}  // namespace redux::kernel
