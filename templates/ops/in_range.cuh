// Keeps sums of elements and of their squares within the range of an f64.
//
// Those of narrower types cannot leave it. Elements of f64 are measured in a unit, a power of two,
// that follows the largest of them. Whatever underflows in that unit is too small to count.
#pragma once

#include "templates/convert.cuh"
#include "templates/vector.cuh"

namespace redux::kernel {

// Numbers to add up. One that is absent is zero.
template <int count>
struct Sample {
  f64 value[count];
  bool is_present[count];
};

// `Sums` starts as zeros, and has of(sample), merge(a, b), and scaled(factor): the sums of the same
// elements, each times the factor.
template <class T, class Sums, bool skips_nan>
struct InRange {
  static constexpr bool has_unit = is_same<T, f64>;

  struct Bare {
    Sums sums;
  };

  struct Measured {
    Sums sums;
    i64 field;  // the exponent field of the unit
  };

  using Element = T;
  using Accumulator = If<has_unit, Measured, Bare>;

  static Accumulator identity() { return {}; }

  static Accumulator fold(Accumulator total, T element, u64) {
    return combine(total, of<1>(&element));
  }

  template <class Loaded>
  static Accumulator fold_vector(const Loaded& vector) {
    return of<Loaded::lanes>(vector);
  }

  static Accumulator combine(Accumulator a, Accumulator b) {
    if constexpr (has_unit) {
      const i32 field = greater(i32(a.field), i32(b.field));
      const auto in_unit = [field](Measured part) {
        return part.sums.scaled(with_field(greater(1023 + i32(part.field) - field, 0)));
      };
      return {Sums::merge(in_unit(a), in_unit(b)), field};
    } else {
      return {Sums::merge(a.sums, b.sums)};
    }
  }

  static f64 unit(Accumulator total) {
    if constexpr (has_unit) return with_field(i32(total.field));
    return 1;
  }

  // The power of two that has this exponent field; zero for 0.
  static f64 with_field(i32 field) { return bit_cast<f64>(u64(field) << 52); }

  template <int count>
  static Accumulator of(const auto& elements) {
    Sample<count> sample;
    i32 field = 1;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      const auto number = to_number(elements[i]);
      sample.is_present[i] = !skips_nan || !is_nan(number);
      sample.value[i] = f64(sample.is_present[i] ? number : 0);
      field = greater(field, lesser(exponent_field(sample.value[i]), 2045));
    }
    if constexpr (has_unit) {
#pragma unroll
      for (f64& value : sample.value) value *= with_field(2046 - field);
      return {Sums::of(sample), field};
    } else {
      return {Sums::of(sample)};
    }
  }
};

template <int count>
inline f64 count_of(const Sample<count>& sample) {
  return add_pairwise<count>([&](int i) { return sample.is_present[i] ? 1 : 0; });
}

}  // namespace redux::kernel
