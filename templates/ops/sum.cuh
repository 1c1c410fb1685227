// The operators `sum` and `asum`, of elements T into a total of f32, f64, i64 or u64.
#pragma once

#include "templates/core/block.cuh"
#include "templates/core/store.cuh"
#include "templates/ops/long_integer.cuh"
#include "templates/ops/mapped.cuh"

namespace redux::kernel {

// An f32 element is rounded at most 30 times on its way: 5 in a batch, 1 as it leaves the chain, 1
// with an edge element, 10 in the block, then 2, 1 and 10 across blocks. 30 * 2^-24 is below 2e-6.
template <class T, class Total>
struct FloatSum {
  using Element = T;
  using Accumulator = Total;
  using Wide = f64;

  static Total identity() { return 0; }
  static Total fold(Total total, T element, u64) { return total + to_number(element); }
  static Total result(Total total) { return total; }
  static void combine_atomically(Wide* cell, Total value) { add_relaxed(cell, Wide{value}); }

  template <class Number>
  static Number combine(Number a, Number b) {
    return a + b;
  }

  template <class Loaded>
  static Total fold_vector(const Loaded& vector) {
    return add_pairwise<Loaded::lanes>([&](int lane) { return Total(to_number(vector[lane])); });
  }

  // These may be the lanes of a vector, and so must keep to the same bound.
  template <int count>
  static Total fold_scalars(const SparseBatch<T, count>& scalars) {
    return add_pairwise<count>(
        [&](int i) { return scalars.has(i) ? Total(to_number(scalars.elements[i])) : 0; });
  }
};

// Accumulates unsigned, where wrapping is defined.
template <class T, class Total>
struct IntegerSum {
  using Element = T;
  using Accumulator = u64;

  static u64 identity() { return 0; }
  static u64 fold(u64 total, T element, u64) { return total + u64(element); }
  static u64 combine(u64 a, u64 b) { return a + b; }
  static Total result(u64 total) { return Total(total); }
  static void combine_atomically(u64* cell, u64 value) { add_relaxed(cell, value); }

  template <class Loaded>
  requires(sizeof(T) < 4) static u64 fold_vector(const Loaded& vector) {
    i32 sum = 0;
#pragma unroll
    for (const u32 word : vector.word) sum = add_packed<T>(word, sum);
    return u64(i64{sum});
  }

  static u64 reduce_warp(u64 value) { return warp_add_long(value); }
};

// For integers whose sum is stored as a float, and so must not wrap.
template <class T>
struct LongSum {
  using Element = T;
  using Accumulator = LongInteger;

  static LongInteger identity() { return {}; }
  static LongInteger fold(LongInteger total, T element, u64) { return total + total.of(element); }
  static LongInteger combine(LongInteger a, LongInteger b) { return a + b; }

  template <class Loaded>
  requires(sizeof(T) < 8) static LongInteger fold_vector(const Loaded& vector) {
    return LongInteger::of(add_pairwise<Loaded::lanes>([&](int at) { return i64(vector[at]); }));
  }

  static void store(Place place, LongInteger total) {
    const bool is_f32 = place.arguments.value_encoding == Encoding::f32;
    store_value(place, is_f32 ? total.rounded<f32>() : total.rounded<f64>());
  }
};

template <class T, class Total>
using PlainSum =
    If<is_float<T>, FloatSum<T, Total>, If<is_float<Total>, LongSum<T>, IntegerSum<T, Total>>>;

template <class T, class Total, bool skips_nan>
using Sum = Skipping<skips_nan, StandIn::zero, PlainSum<T, Total>>;

template <class T, class Total, bool skips_nan>
using AbsSum = Mapped<T, Magnitude<T>, Sum<MagnitudeOf<T>, Total, skips_nan>>;

}  // namespace redux::kernel
