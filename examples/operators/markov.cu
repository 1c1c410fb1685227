// The log-likelihood of a series under a hidden Markov model with two states, calm and wild. Each
// reading gives a 2x2 matrix, and the order of their product matters.
//   redux-tune --op-file markov.cu --dtypes f32
struct Operator {
  using Element = float;

  static constexpr bool is_commutative = false;

  // The matrix [a b; c d], times a power of two that keeps its entries in range.
  struct Accumulator {
    double a, b, c, d;
    i64 exponent;
  };

  static Accumulator identity() { return {1, 0, 0, 1, 0}; }

  static double cauchy(double x, double width) {
    return width / (3.141592653589793 * (width * width + x * x));
  }

  // From the state of a row to that of a column, and then this reading.
  static Accumulator fold(Accumulator before, float reading, u64) {
    const double calm = cauchy(reading, 1);
    const double wild = cauchy(reading, 5);
    return combine(before, {0.9 * calm, 0.1 * wild, 0.2 * calm, 0.8 * wild, 0});
  }

  static Accumulator combine(Accumulator m, Accumulator n) {
    const double a = m.a * n.a + m.b * n.c;
    const double b = m.a * n.b + m.b * n.d;
    const double c = m.c * n.a + m.d * n.c;
    const double d = m.c * n.b + m.d * n.d;
    int excess = 0;
    frexp(a + b + c + d, &excess);
    const double scale = ldexp(1.0, -excess);
    return {a * scale, b * scale, c * scale, d * scale, m.exponent + n.exponent + excess};
  }

  // The series starts calm.
  static double result(Accumulator m) { return log(m.a + m.b) + m.exponent * log(2.0); }
};
