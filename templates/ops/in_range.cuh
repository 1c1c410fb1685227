// Keeps sums of elements and of their squares within the range of an f64.
//
// Those of narrower types cannot leave it. Elements of f64 are measured in a unit, a power of two,
// that follows the largest of them. Whatever underflows in that unit is too small to count.
#pragma once

#include "templates/core/convert.cuh"
#include "templates/core/fold.cuh"

namespace redux::kernel {

// `Sums` starts as zeros. It has add(value, is_first), set_count(count), merge(a, b), and
// scaled(factor): the sums of the same elements, each times the factor.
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
    return combine(total, of([&](auto visit) { visit(element); }));
  }

  template <class Loaded>
  using Folder = BatchFolder<InRange>;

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

  static Accumulator of(auto for_each_element) {
    const auto for_each_number = [&](auto visit) {
      for_each_element([&](T element) {
        if (!skips_nan || !is_nan(to_number(element))) visit(f64(to_number(element)));
      });
    };
    Accumulator total{};
    f64 scale = 1;
    if constexpr (has_unit) {
      i32 field = 1;
      for_each_number([&](f64 number) { field = greater(field, exponent_field(number)); });
      total.field = lesser(field, 2045);
      scale = with_field(2046 - i32(total.field));
    }
    i32 count = 0;
    for_each_number([&](f64 number) { total.sums.add(number * scale, count++ == 0); });
    total.sums.set_count(count);
    return total;
  }
};

}  // namespace redux::kernel
