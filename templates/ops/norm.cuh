// The operator `norm`: the Euclidean one.
#pragma once

#include "templates/ops/in_range.cuh"

namespace redux::kernel {

struct Squares {
  f64 sum;

  template <int size>
  static Squares of(const Sample<size>& sample) {
    return {add_pairwise<size>([&](int i) { return sample.value[i] * sample.value[i]; })};
  }

  static Squares merge(Squares a, Squares b) { return {a.sum + b.sum}; }
  Squares scaled(f64 factor) const { return {sum * factor * factor}; }
};

template <class T, class, bool skips_nan>
struct Norm : InRange<T, Squares, skips_nan> {
  using Accumulator = typename InRange<T, Squares, skips_nan>::Accumulator;

  static f64 result(Accumulator total) { return square_root(total.sums.sum) * Norm::unit(total); }
};

}  // namespace redux::kernel
