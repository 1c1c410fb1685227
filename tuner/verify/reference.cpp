#include "tuner/verify/reference.hpp"

#include <algorithm>
#include <cmath>

namespace redux::tuner {
namespace {

using std::uint64_t;
using Terms = std::vector<Term>;

// What a long chain of f64 additions may lose.
constexpr Number f64_bound = 1e-10L;

Number total_of(const Terms& terms, auto of_term) {
  Number total = 0;
  for (const Term& term : terms) total += of_term(term) * Number(term.repeats);
  return total;
}

Number count_of(const Terms& terms) {
  return total_of(terms, [](const Term&) { return 1; });
}

uint64_t bits_of(Number integer) { return encode(REDUX_DTYPE_U64, integer); }

// Of x, |x|, x * x or x * y.
Expectation sum_of(const Problem& problem, const Terms& terms) {
  const Op op = plain(problem.op);
  const auto left = [op](const Term& term) {
    return op == REDUX_OP_ASUM ? std::fabs(term.value) : term.value;
  };
  const auto right = [op](const Term& term) {
    return op == REDUX_OP_DOT ? term.other : op == REDUX_OP_SUMSQ ? term.value : 1;
  };
  if (!info(problem.accumulator).is_float()) {
    uint64_t wrapped = 0;
    for (const Term& term : terms)
      wrapped += bits_of(left(term)) * bits_of(right(term)) * term.repeats;
    return {problem.accumulator, decode(problem.accumulator, wrapped)};
  }
  const auto product = [&](const Term& term) { return left(term) * right(term); };
  const Number bound = problem.mode == REDUX_MODE_EXACT         ? 0
                       : problem.is_long_sum()                  ? 1e-15L
                       : problem.accumulator == REDUX_DTYPE_F32 ? 2e-6L
                                                                : 1e-8L;
  return {widest_value(problem), total_of(terms, product),
          bound * total_of(terms, [&](const Term& term) { return std::fabs(product(term)); })};
}

Expectation product_of(const Problem& problem, const Terms& terms) {
  if (!problem.is_order_sensitive()) {
    uint64_t wrapped = 1;
    for (const Term& term : terms) {
      uint64_t power = bits_of(term.value);
      for (uint64_t left = term.repeats; left > 0; left /= 2, power *= power) {
        if (left % 2 == 1) wrapped *= power;
      }
    }
    return {problem.accumulator, decode(problem.accumulator, wrapped)};
  }
  const auto split = [](Number number, std::int64_t& exponent) {
    int excess = 0;
    number = std::frexp(number, &excess);
    exponent += excess;
    return number;
  };
  Number fraction = 1;
  std::int64_t exponent = 0;
  for (const Term& term : terms) {
    // By squaring, so that no power leaves the range.
    Number power = term.value;
    std::int64_t scale = 0;
    for (uint64_t left = term.repeats; left > 0; left /= 2, power *= power, scale *= 2) {
      power = split(power, scale);
      if (left % 2 == 0) continue;
      fraction = split(fraction * power, exponent);
      exponent += scale;
    }
  }
  const Number product = std::scalbln(fraction, exponent);
  return {REDUX_DTYPE_F64, product, f64_bound * std::fabs(product)};
}

Number bitwise_of(const Problem& problem, const Terms& terms) {
  uint64_t bits =
      problem.op == REDUX_OP_BIT_AND ? (problem.dtype == REDUX_DTYPE_BOOL ? 1 : ~uint64_t{0}) : 0;
  for (const Term& term : terms) {
    if (problem.op == REDUX_OP_BIT_AND) bits &= bits_of(term.value);
    if (problem.op == REDUX_OP_BIT_OR) bits |= bits_of(term.value);
    if (problem.op == REDUX_OP_BIT_XOR && term.repeats % 2 == 1) bits ^= bits_of(term.value);
  }
  return decode(problem.dtype, bits);
}

struct Extreme {
  Number value;
  Number index = -1;
};

// The first NaN, else the first of the best. Only without an index is -0 below +0.
Extreme extreme_of(const Problem& problem, const Terms& terms, bool largest, bool had_nan) {
  const DtypeInfo& type = info(problem.dtype);
  const Number range = type.is_float() ? HUGE_VALL : std::ldexp(1.0L, type.digits);
  const Number lowest = type.kind == Kind::unsigned_integer ? 0 : -range;
  if (terms.empty()) return {had_nan ? NAN : largest ? lowest : range - 1};
  const Term& best = std::ranges::max(terms, {}, [&](const Term& term) {
    const Number number = std::isnan(term.value) ? 0 : largest ? term.value : -term.value;
    const bool is_upper_zero = !info(problem.op).has_index() && !std::signbit(number);
    return std::tuple(std::isnan(term.value), number, is_upper_zero, ~term.first);
  });
  return {best.value, Number(best.first)};
}

Expectation mean_of(const Terms& terms) {
  const Number count = count_of(terms);
  const Number mean = total_of(terms, [](const Term& term) { return term.value; }) / count;
  const Number scale =
      total_of(terms, [](const Term& term) { return std::fabs(term.value); }) / count;
  return {REDUX_DTYPE_F64, mean, f64_bound * scale};
}

// In two passes, over the elements as f64 has them.
Number variance_of(const Problem& problem, Terms terms, double ddof) {
  if (terms.empty() || (info(problem.op).skips_nan && count_of(terms) <= ddof)) return NAN;
  const Number pivot = double(terms.front().value);
  for (Term& term : terms) term.value = double(term.value) - pivot;
  const Number mean = mean_of(terms).value;
  return total_of(terms, [&](const Term& term) { return std::pow(term.value - mean, 2); }) /
         std::max<Number>(count_of(terms) - ddof, 0);
}

Expectation near(Number value) { return {REDUX_DTYPE_F64, value, f64_bound * std::fabs(value)}; }

Expectation logsumexp_of(const Problem& problem, const Terms& terms) {
  const Number peak = terms.empty() ? -HUGE_VALL : extreme_of(problem, terms, true, false).value;
  if (!std::isfinite(peak)) return {problem.accumulator, peak};
  const Number log =
      std::log(total_of(terms, [&](const Term& term) { return std::exp(term.value - peak); }));
  const Number bound = problem.accumulator == REDUX_DTYPE_F32 ? 4e-6L : f64_bound;
  return {problem.accumulator, peak + log, bound * (std::fabs(peak) + log) + 1e-18L};
}

std::vector<Expectation> words_of(const Problem& problem, Terms terms, bool had_nan, double ddof) {
  const Dtype total = problem.accumulator;
  const auto extreme = [&](bool largest) { return extreme_of(problem, terms, largest, had_nan); };
  const auto nonzeros = [&] {
    return total_of(terms, [](const Term& term) { return term.value != 0; });
  };
  const Op op = plain(problem.op);
  switch (op) {
    case REDUX_OP_MIN:
    case REDUX_OP_MAX: return {{total, extreme(op == REDUX_OP_MAX).value}};
    case REDUX_OP_ARGMIN:
    case REDUX_OP_ARGMAX:
      return {{total, extreme(op == REDUX_OP_ARGMAX).value},
              {REDUX_DTYPE_I64, extreme(op == REDUX_OP_ARGMAX).index}};
    case REDUX_OP_MINMAX: return {{total, extreme(false).value}, {total, extreme(true).value}};
    case REDUX_OP_ABSMAX:
      for (Term& term : terms) term.value = std::fabs(term.value);
      return {{total, terms.empty() && !had_nan ? 0 : extreme(true).value}};
    case REDUX_OP_PROD: return {product_of(problem, terms)};
    case REDUX_OP_ALL: return {{total, Number(nonzeros() == count_of(terms))}};
    case REDUX_OP_ANY: return {{total, Number(nonzeros() > 0)}};
    case REDUX_OP_COUNT_NONZERO: return {{total, nonzeros()}};
    case REDUX_OP_BIT_AND:
    case REDUX_OP_BIT_OR:
    case REDUX_OP_BIT_XOR: return {{total, bitwise_of(problem, terms)}};
    case REDUX_OP_NORM:
      return {near(
          std::sqrt(total_of(terms, [](const Term& term) { return term.value * term.value; })))};
    case REDUX_OP_MEAN: return {mean_of(terms)};
    case REDUX_OP_VAR: return {near(variance_of(problem, terms, ddof))};
    case REDUX_OP_STD: return {near(std::sqrt(variance_of(problem, terms, ddof)))};
    case REDUX_OP_LOGSUMEXP: return {logsumexp_of(problem, terms)};
    case REDUX_OP_STATS:
      return {{REDUX_DTYPE_I64, count_of(terms)},
              mean_of(terms),
              near(variance_of(problem, terms, ddof)),
              {REDUX_DTYPE_F64, extreme(false).value},
              {REDUX_DTYPE_F64, extreme(true).value}};
    case REDUX_OP_SUM:
    case REDUX_OP_ASUM:
    case REDUX_OP_SUMSQ:
    case REDUX_OP_DOT: break;
  }
  return {sum_of(problem, terms)};
}

bool is_met(const Expectation& expected, uint64_t bits) {
  // We read any byte as a bool, but write only 0 and 1.
  if (expected.dtype == REDUX_DTYPE_BOOL) return std::uint8_t(bits) == expected.value;
  const Number got = decode(expected.dtype, bits);
  const Number rounded = decode(expected.dtype, encode(expected.dtype, expected.value));
  if (std::isnan(rounded)) return std::isnan(got);
  if (got == rounded) return expected.tolerance > 0 || std::signbit(got) == std::signbit(rounded);
  // Among subnormals, a relative bound still allows a step.
  const Number step =
      info(expected.dtype).is_float() && expected.tolerance > 0 ? decode(expected.dtype, 1) : 0;
  return std::isfinite(rounded) && std::fabs(got - expected.value) <= expected.tolerance + step;
}

}  // namespace

Answer Expected::poison() const {
  Answer answer{};
  for (std::size_t i = 0; i < words.size(); ++i)
    answer.at(i) = words[i].dtype == REDUX_DTYPE_BOOL ? uint64_t{words[i].value == 0}
                                                      : ~encode(words[i].dtype, words[i].value);
  return answer;
}

std::optional<std::string> Expected::fault_in(const Answer& answer) const {
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (is_met(words[i], answer.at(i))) continue;
    if (answer.at(i) == poison().at(i)) return "wrote no result";
    return fmt::format("gave {:.20g}, not {:.20g}{}", decode(words[i].dtype, answer.at(i)),
                       words[i].value, i == 0 ? "" : fmt::format(", as output {}", i + 1));
  }
  return std::nullopt;
}

Dtype widest_value(const Problem& problem) {
  if (info(problem.op).outputs == Outputs::stats) return REDUX_DTYPE_STATS;
  return problem.mode == REDUX_MODE_EXACT ? REDUX_DTYPE_F64 : problem.accumulator;
}

Expected expected_of(const Problem& problem, Terms terms, double ddof) {
  std::erase_if(terms, [](const Term& term) { return term.repeats == 0; });
  const bool had_nan =
      0 < std::erase_if(terms, [&](const Term& term) {
        return info(problem.op).skips_nan && (std::isnan(term.value) || std::isnan(term.other));
      });
  return {widest_value(problem), words_of(problem, std::move(terms), had_nan, ddof)};
}

}  // namespace redux::tuner
