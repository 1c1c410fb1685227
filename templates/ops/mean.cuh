// The operator `mean`.
#pragma once

#include "templates/ops/in_range.cuh"
#include "templates/ops/sum.cuh"

namespace redux::kernel {

struct CountedSum {
  f64 count;
  f64 sum;

  void add(f64 value, bool) { sum += value; }
  void set_count(i32 added) { count = added; }
  static CountedSum merge(CountedSum a, CountedSum b) { return {a.count + b.count, a.sum + b.sum}; }
  CountedSum scaled(f64 factor) const { return {count, sum * factor}; }
};

template <class T, class, bool skips_nan>
struct Mean : InRange<T, CountedSum, skips_nan> {
  using Base = InRange<T, CountedSum, skips_nan>;
  using Accumulator = typename Base::Accumulator;

  static f64 result(Accumulator total) {
    return with_plain_nan(total.sums.sum / total.sums.count * Base::unit(total));
  }

  // Small integers are added up as integers, a word at a time.
  template <class Loaded>
  using Folder = If<!is_float<T> && sizeof(T) < 4, kernel::Folder<Mean, Loaded>, BatchFolder<Base>>;

  template <class Loaded>
  static Accumulator fold_vector(const Loaded& vector) {
    return {{Loaded::lanes, f64(i32(IntegerSum<T, i64>::fold_vector(vector)))}};
  }
};

}  // namespace redux::kernel
