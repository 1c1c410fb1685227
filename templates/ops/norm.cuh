// The operator `norm`: the Euclidean one.
#pragma once

#include "templates/ops/in_range.cuh"

namespace redux::kernel {

struct Squares {
  f64 sum;

  void add(f64 value, bool) { sum += value * value; }
  void set_count(i32) {}
  static Squares merge(Squares a, Squares b) { return {a.sum + b.sum}; }
  Squares scaled(f64 factor) const { return {sum * factor * factor}; }
};

template <class T, class, bool skips_nan>
struct Norm : InRange<T, Squares, skips_nan> {
  using Accumulator = typename InRange<T, Squares, skips_nan>::Accumulator;

  static f64 result(Accumulator total) {
    return with_plain_nan(square_root(total.sums.sum) * Norm::unit(total));
  }
};

}  // namespace redux::kernel
