// A sum, product or mean of elements that are first converted to an integer or a bool, as in NumPy.
// Ahead of this stand that type, `Result`, and `multiplies`, `averages` and `skips_nan`.
template <class T>
struct Operator {
  using Element = T;

  struct Accumulator {
    u64 total;  // it wraps, as Result does
    u64 count;
  };

  static u64 converted(auto number) {
    if (Result(2) == 1) return number != 0;  // only a bool
    return number < decltype(number)(0) ? u64(i64(number)) : u64(number);
  }

  static Accumulator identity() { return {multiplies ? 1U : 0U, 0}; }

  static Accumulator fold(Accumulator total, T element, u64) {
    const auto number = +to_number(element);
    return skips_nan && number != number ? total : combine(total, {converted(number), 1});
  }

  static Accumulator combine(Accumulator a, Accumulator b) {
    return {multiplies ? a.total * b.total : a.total + b.total, a.count + b.count};
  }

  static Result result(Accumulator all) {
    const auto total = Result(all.total);
    return averages ? Result(converted(f64(total) / f64(all.count))) : total;
  }
};
