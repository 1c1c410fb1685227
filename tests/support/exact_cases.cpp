#include "tests/support/exact_cases.hpp"

#include <mpfr.h>

#include <algorithm>
#include <cmath>
#include <map>

namespace redux::test {
namespace {

int exponent_bits(const core::DtypeInfo& type) { return 8 * type.bytes - type.digits; }

// Finite, and with an exponent field among `span` values from `lowest`.
Number any_number(const core::DtypeInfo& type, std::uint64_t lowest, std::uint64_t span,
                  std::mt19937_64& random) {
  const std::uint64_t field = std::min(lowest + random() % span, (1UL << exponent_bits(type)) - 2);
  const std::uint64_t fraction = random() % (1ULL << (type.digits - 1));
  return tuner::decode(type.id, field << (type.digits - 1) | fraction) *
         (random() % 2 == 0 ? 1 : -1);
}

}  // namespace

std::vector<Number> hard_addends(core::Dtype dtype, std::size_t most, std::mt19937_64& random) {
  const core::DtypeInfo& type = core::info(dtype);
  const std::uint64_t fields = 1UL << exponent_bits(type);
  const auto near = [&](std::uint64_t field, std::uint64_t span) {
    return any_number(type, field, span, random);
  };
  std::vector<Number> addends;

  // Pairs that cancel, from a part of the range or from all of it.
  const std::uint64_t lowest = random() % 2 * (random() % fields);
  for (std::size_t pairs = random() % (most / 2); pairs > 0; --pairs) {
    const Number number = near(lowest, lowest == 0 ? fields : 40);
    addends.insert(addends.end(), {number, -number});
  }
  // Then what is left of the sum.
  const std::uint64_t kind = random() % 5;
  const std::uint64_t field = kind == 0 ? 0 : kind == 1 ? fields - 2 : random() % fields;
  for (std::size_t count = kind < 3 ? random() % 50 : 1; count > 0; --count)
    addends.push_back(near(field, 3));
  if (kind >= 3 && addends.back() != 0) {  // a tie for one of the result's types, or all but one
    const int precision = std::array{8, 11, 24, 53}.at(random() % 4);
    const Number half = std::ldexp(1.0L, std::ilogb(addends.back()) - precision);
    addends.back() = std::ldexp(std::trunc(addends.back() / half / 2), 1) * half;
    addends.push_back(tuner::decode(dtype, tuner::encode(dtype, half)));
    if (kind == 4) addends.push_back(tuner::decode(dtype, 1) * (random() % 2 == 0 ? 1 : -1));
  }
  std::ranges::shuffle(addends, random);
  return addends;
}

std::vector<Number> hard_factors(core::Dtype dtype, const std::vector<Number>& addends,
                                 std::mt19937_64& random) {
  const core::DtypeInfo& type = core::info(dtype);
  const std::uint64_t fields = 1UL << exponent_bits(type);
  std::map<Number, int> counts;
  for (const Number addend : addends) ++counts[std::fabs(addend)];
  // What does not cancel is scaled alike, so that its ties stay ties, or else nearly alike.
  const Number scale = std::ldexp(1.0L, int(random() % 9) - 4);
  const std::uint64_t field = random() % 2 * (random() % fields);
  std::map<Number, Number> factor_of;
  for (const auto& [magnitude, count] : counts) {
    factor_of[magnitude] = count > 1    ? any_number(type, 0, fields, random)
                           : field == 0 ? scale
                                        : any_number(type, field - 1, 3, random);
  }
  std::vector<Number> factors(addends.size());
  std::ranges::transform(addends, factors.begin(),
                         [&](Number x) { return factor_of[std::fabs(x)]; });
  return factors;
}

std::uint64_t exact_bits(core::Op op, const std::vector<Number>& x, const std::vector<Number>& y,
                         core::Dtype result) {
  const core::DtypeInfo& type = core::info(result);
  mpfr_t sum;
  mpfr_t term;
  mpfr_init2(sum, 4400);  // more than the whole range of a product of f64
  mpfr_init2(term, 128);
  mpfr_set_zero(sum, 1);
  for (std::size_t i = 0; i < x.size(); ++i) {
    mpfr_set_ld(term, op == REDUX_OP_ASUM ? std::fabs(x[i]) : x[i], MPFR_RNDN);
    if (core::info(op).multiplies())
      mpfr_mul_d(term, term, double(op == REDUX_OP_DOT ? y[i] : x[i]), MPFR_RNDN);
    mpfr_add(sum, sum, term, MPFR_RNDN);
  }
  if (op == REDUX_OP_MEAN) mpfr_div_ui(sum, sum, x.size(), MPFR_RNDN);

  // To a whole number of the result's last places.
  if (mpfr_regular_p(sum)) {
    const long least_exponent = 2 - (1L << (exponent_bits(type) - 1));
    const long last_place = std::max(mpfr_get_exp(sum) - 1, least_exponent) - (type.digits - 1);
    mpfr_mul_2si(sum, sum, -last_place, MPFR_RNDN);
    mpfr_roundeven(sum, sum);
    mpfr_mul_2si(sum, sum, last_place, MPFR_RNDN);
  }
  const Number rounded = mpfr_get_ld(sum, MPFR_RNDN);
  mpfr_clear(sum);
  mpfr_clear(term);
  return tuner::encode(result, std::isnan(rounded) ? NAN : rounded);
}

}  // namespace redux::test
