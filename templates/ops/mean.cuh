// The operator `mean`.
#pragma once

#include "templates/ops/in_range.cuh"
#include "templates/ops/sum.cuh"

namespace redux::kernel {

struct CountedSum {
  f64 count;
  f64 sum;

  template <int size>
  static CountedSum of(const Sample<size>& sample) {
    return {count_of(sample), add_pairwise<size>([&](int i) { return sample.value[i]; })};
  }

  static CountedSum merge(CountedSum a, CountedSum b) { return {a.count + b.count, a.sum + b.sum}; }
  CountedSum scaled(f64 factor) const { return {count, sum * factor}; }
};

template <class T, class, bool skips_nan>
struct Mean : InRange<T, CountedSum, skips_nan> {
  using Base = InRange<T, CountedSum, skips_nan>;
  using Accumulator = typename Base::Accumulator;

  static f64 result(Accumulator total) {
    return total.sums.sum / total.sums.count * Base::unit(total);
  }

  template <class Loaded>
  static Accumulator fold_vector(const Loaded& vector) {
    if constexpr (!is_float<T> && sizeof(T) < 4) {
      return {{Loaded::lanes, f64(i32(IntegerSum<T, i64>::fold_vector(vector)))}};
    } else {
      return Base::fold_vector(vector);
    }
  }
};

}  // namespace redux::kernel
