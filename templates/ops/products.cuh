// The operators `dot` and `sumsq`: sums of products.
#pragma once

#include "templates/ops/sum.cuh"

namespace redux::kernel {

template <class T, class Total, bool skips_nan>
struct Products : PlainSum<T, Total> {
  using Accumulator = typename PlainSum<T, Total>::Accumulator;

  template <class Loaded>
  static Accumulator of(const Loaded& left, const Loaded& right) {
    const auto a = widen(left);
    const auto b = widen(right);
    return Accumulator(add_pairwise<Loaded::lanes>(
        [&](int lane) { return product(to_number(a[lane]), to_number(b[lane])); }));
  }

  static auto product(auto x, auto y) {
    if constexpr (is_float<T>) {
      return skips_nan && (is_nan(x) || is_nan(y)) ? Total{0} : Total(x) * Total(y);
    } else if constexpr (is_float<Total>) {
      return LongInteger::product(x, y);
    } else {
      // The products of a vector of bytes fit in 32 bits together.
      using Term = If<sizeof(T) == 1, i32, u64>;
      return Term(x) * Term(y);
    }
  }
};

template <class T, class Total, bool skips_nan>
struct Dot : Products<T, Total, skips_nan> {
  template <class Loaded>
  static auto fold_pair(const Loaded& left, const Loaded& right) {
    return Dot::of(left, right);
  }
};

template <class T, class Total, bool skips_nan>
struct SumOfSquares : Products<T, Total, skips_nan> {
  using Accumulator = typename PlainSum<T, Total>::Accumulator;

  static Accumulator fold(Accumulator total, T element, u64) {
    return total + fold_vector(Lanes<T>::alone(element));
  }

  template <class Loaded>
  static Accumulator fold_vector(const Loaded& vector) {
    return SumOfSquares::of(vector, vector);
  }
};

}  // namespace redux::kernel
