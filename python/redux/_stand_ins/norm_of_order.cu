// The norm of any real order. Ahead of this stand `order`, `skips_nan`, and the type `Real`.
//
// Each power is taken relative to the element that has the greatest, so none overflows, and
// whatever underflows is too small to count.
template <class T>
struct Operator {
  using Element = T;

  // The logarithm of `lead` is kept in two parts, so that a difference of two loses no digits.
  struct Accumulator {
    f64 sum;  // of (magnitude / lead) ^ order
    Real lead;
    Real log_of_fraction;
    i32 exponent;
  };

  static f32 log_of(f32 fraction) { return __log2f(fraction); }
  static f64 log_of(f64 fraction) { return log2(fraction); }

  static Accumulator of(f64 sum, Real lead) {
    i32 exponent = 0;
    const Real fraction = frexp(lead, &exponent);
    return {sum, lead, log_of(fraction), exponent};
  }

  static Accumulator identity() { return of(0, order < 0 ? INFINITY : 0); }

  static Accumulator fold(Accumulator total, T element, u64) {
    const Real magnitude = fabs(Real(to_number(element)));
    if (isnan(magnitude) && skips_nan) return total;
    if (order == 0) return {total.sum + (magnitude != 0)};
    return combine(total, of(isnan(magnitude) ? NAN : 1, magnitude));
  }

  static Accumulator combine(Accumulator a, Accumulator b) {
    if (order == 0) return {a.sum + b.sum};
    const bool b_leads = order > 0 ? b.lead > a.lead : b.lead < a.lead;
    Accumulator high = b_leads ? b : a;
    const Accumulator low = b_leads ? a : b;
    const Real log_of_ratio =
        low.log_of_fraction - high.log_of_fraction + Real(low.exponent - high.exponent);
    // fmin() also gives 0 for the NaN that comes of two zeros or two infinities.
    high.sum += low.sum * exp2(fmin(Real(order) * log_of_ratio, Real(0)));
    return high;
  }

  static f64 result(Accumulator total) {
    if (order == 0 || isnan(total.sum)) return total.sum;
    if (total.lead == 0 || isinf(total.lead)) return total.lead;
    const f64 half_way = pow(total.sum, 0.5 / f64(order));
    return total.lead * half_way * half_way;
  }
};
