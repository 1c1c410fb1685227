// exp and log1p from the operations that IEEE 754 defines to the bit, so that no GPU or compiler
// can change them. Compile it with no fusing of its own. The host uses this too.
#pragma once

#include "templates/core/types.cuh"

namespace redux::kernel {

struct PortableMath {
  // For x <= 0: e^x = 2^n e^r, where n is the nearest whole number to x / ln 2.
  template <class Real>
  static Real exponential(Real x) {
    constexpr bool is_wide = sizeof(Real) == 8;
    constexpr int fraction_bits = is_wide ? 52 : 23;
    constexpr auto rounder = Real(u64{3} << (fraction_bits - 1));
    const Real n = fma(x, Real(1 / ln_2), rounder);  // in its low bits
    const Real r = fma(n - rounder, Real(-ln_2), x);
    // The two factors are 2^64 too large and too small, so that only their product can underflow.
    const auto power = as<Real>((as<Bits<Real>>(n) + (is_wide ? 1023 : 127) + 64) << fraction_bits);
    const Real product = power * series < is_wide ? 13 : 6 > (r, Real(0x1p-64));
    return x < (is_wide ? -746 : -104) ? 0 : product;
  }

  // For a finite x >= 0: 1 + x = 2^n (1 + s) / (1 - s), with s small. Any other x comes back.
  static f64 log_of_one_plus(f64 x) {
    if (!(x > 0)) return x;
    const f64 rounded = 1 + x;
    const u64 n = (as<u64>(rounded * 1.4142135623730951) >> 52) - 1023;
    const auto fraction = as<f64>(as<u64>(rounded) - (n << 52));
    const f64 s = (fraction - 1) / (fraction + 1);
    f64 sum = 0;
#pragma unroll
    for (int odd = 21; odd > 0; odd -= 2) sum = fma(sum, s * s, 2.0 / odd);
    return fma(f64(n), ln_2, fma(s, sum, (x - (rounded - 1)) / rounded));
  }

 private:
  static constexpr f64 ln_2 = 0.6931471805599453;

  template <class To, class From>
  static To as(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
  }

  // Taylor's, of e^r, from its term k on.
  template <int degree, int k = 1, class Real>
  static Real series(Real r, Real coefficient) {
    if constexpr (k > degree) {
      return coefficient;
    } else {
      return fma(series<degree, k + 1>(r, coefficient / k), r, coefficient);
    }
  }
};

}  // namespace redux::kernel
