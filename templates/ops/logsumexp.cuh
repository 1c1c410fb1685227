// The operator `logsumexp`, in one pass.
#pragma once

#include "templates/ops/mapped.cuh"

namespace redux::kernel {

// Stands for exp(peak) * (1 + rest). The 1 stays apart, so that a tiny rest is not lost in it.
template <class Real>
struct Exponentials {
  Real peak;
  Real rest;

  template <class Other>
  operator Exponentials<Other>() const {
    return {Other(peak), Other(rest)};
  }
};

// The quickest that the GPU and the compiler have.
struct NativeMath {
  static auto exponential(auto x) { return kernel::exponential(x); }
  static auto log_of_one_plus(auto x) { return kernel::log_of_one_plus(x); }
};

template <class T, class Real, class Math>
struct PlainLogSumExp {
  using Element = T;
  using Accumulator = Exponentials<Real>;
  using Wide = Exponentials<f64>;

  static Accumulator identity() { return {-bit_cast<Real>(Bits<Real>(infinity_bits<Real>)), 0}; }

  static Accumulator fold(Accumulator total, T element, u64) {
    return combine(total, Accumulator{Real(to_number(element)), 0});
  }

  static f64 result(Accumulator total) {
    return with_plain_nan(total.peak + Math::log_of_one_plus(total.rest));
  }

  // A NaN ends up in the rest, and stays there.
  template <class Number>
  static Exponentials<Number> combine(Exponentials<Number> a, Exponentials<Number> b) {
    const bool is_a_higher = a.peak >= b.peak;
    const Exponentials<Number> high = is_a_higher ? a : b;
    const Exponentials<Number> low = is_a_higher ? b : a;
    const Number gap = a.peak == b.peak ? 0 : low.peak - high.peak;  // infinities may be equal
    // A chain starts from the identity, and an exponential in f64 takes long.
    if (sizeof gap == 8 && gap == identity().peak) return {high.peak, high.rest + 0 * low.rest};
    return {high.peak, high.rest + (1 + low.rest) * Math::exponential(gap)};
  }

  template <class Loaded>
  using Folder = BatchFolder<PlainLogSumExp>;

  static Accumulator of(auto for_each_element) {
    Real peak = identity().peak;
    for_each_element([&](T element) { peak = greater_number(peak, Real(to_number(element))); });
    Real below = 0;
    Real ties = -1;
    for_each_element([&](T element) {
      const auto number = Real(to_number(element));
      const Real term = Math::exponential(number - peak);
      ties += number == peak ? 1 : 0;
      below += number == peak ? 0 : term;
    });
    return {peak, below + ties};
  }
};

template <class T, class Real, bool skips_nan, class Math = NativeMath>
using LogSumExp = Skipping<skips_nan, StandIn::minus_infinity, PlainLogSumExp<T, Real, Math>>;

}  // namespace redux::kernel
