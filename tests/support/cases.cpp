#include "tests/support/cases.hpp"

#include <cmath>
#include <random>

namespace redux::test {
namespace {

using Numbers = std::vector<Number>;

constexpr std::array ddofs = {0.0, 1.0, 2.0, 3.0, 0.5, -1.5};  // the cases take them in turn

class CaseMaker {
 public:
  CaseMaker(const core::Problem& problem, std::uint64_t length)
      : problem_(problem), type_(core::info(problem.dtype)), length_(length) {}

  std::vector<Case> make() {
    const std::uint64_t unit = 16 / type_.bytes;
    for (const std::uint64_t size :
         {0UL, 1UL, unit - 1, unit, 2 * unit + 1, length_ / 3, length_}) {
      for (const std::uint64_t offset : {0UL, 1UL, unit - 1}) add("random", random(size), offset);
    }
    for (const std::uint64_t place :
         {0UL, unit - 1, unit, length_ / 2, length_ - unit, length_ - 1}) {
      add("one in zeros", with(Numbers(length_, 0), {place}, 1));
      add("zero in ones", with(Numbers(length_, 1), {place}, 0));
    }
    add("all equal", Numbers(length_, 1));
    add("ties in different blocks",
        with(Numbers(length_, 0), {length_ / 3, length_ / 2, length_ - 1}, 1));
    type_.is_float() ? add_float_cases() : add_integer_cases();
    return std::move(cases_);
  }

 private:
  void add_float_cases() {
    for (const Number infinity : {HUGE_VALL, -HUGE_VALL}) {
      add("one infinity", {infinity}, 0);
      add("ten infinities", Numbers(10, infinity));
      add("an infinity first", with(Numbers(length_, 1), {0}, infinity));
    }
    add("both infinities", {HUGE_VALL, -HUGE_VALL});
    for (const Number nan : {NAN, -NAN}) {
      add("NaN last", {3, 1, 7, nan}, 0);
      add("NaN first", {nan, 3, 1, 7}, 0);
      add("NaN among infinities",
          with(with(random(length_), {5}, INFINITY), {length_ / 2, length_ - 9}, nan));
    }
    add("NaNs of both signs", with(with(random(length_), {40}, -NAN), {41, length_ / 2}, NAN));
    add("-0 among +0", with(Numbers(length_, 0.0L), {length_ / 2 + 1}, -0.0L));
    add("+0 among -0", with(Numbers(length_, -0.0L), {length_ / 2 + 1}, 0.0L));
    const Number tiny = tuner::decode(type_.id, 1);
    add("subnormals",
        with(with(Numbers(length_, 0), {1, length_ / 2}, tiny), {length_ / 3}, -tiny));
    for (std::size_t i = 0; i < ddofs.size(); ++i) add("two numbers and NaN", {1, NAN, 3});
    for (std::size_t i = 0; i < ddofs.size(); ++i) add("one NaN", {NAN});
    add("only NaN", Numbers(length_ / 3, NAN));
    add("NaN and the lowest", with(Numbers(40, NAN), {33}, -HUGE_VALL));
    if (type_.bytes > 1 && core::info(problem_.op).arithmetic != core::Arithmetic::sums)
      add_range_cases();
  }

  // Their sums, squares or products leave the range, or cancel, on the way to a result within it.
  void add_range_cases() {
    const Number largest = tuner::decode(type_.id, tuner::encode(type_.id, HUGE_VALL) - 1);
    const Number tiny = tuner::decode(type_.id, 1);
    add("the largest", {largest, largest / 2, largest});
    add("3, 4, 5 among the large",
        with(with(Numbers(length_, 0), {2}, largest / 8 * 3), {length_ / 2}, largest / 2));
    add("3, 4, 5 among the small",
        with(with(Numbers(length_, 0), {2}, 3 * tiny), {length_ / 2}, 4 * tiny));
    add("far apart", {largest, largest, 1 / largest, tiny, 3, 1 / largest, largest});
    Numbers close = random(length_);
    for (Number& number : close) number += std::ldexp(1.0L, type_.digits - 1);
    add("a large mean", close);
    add("an outlier first", with(close, {0, 3}, 0));
    Numbers rising(length_);
    for (std::uint64_t i = 0; i < length_; ++i) rising[i] = 1 + Number(i) / Number(length_) / 64;
    add("rising", rising);
  }

  void add_integer_cases() {
    const Number range = std::ldexp(1.0L, type_.digits);
    add("all highest", Numbers(length_, range - 1));
    add("all lowest", Numbers(length_, type_.kind == core::Kind::signed_integer ? -range : 0));
  }

  Numbers random(std::uint64_t size) {
    Numbers numbers(size);
    for (Number& number : numbers) {
      const std::uint64_t bits = type_.id == REDUX_DTYPE_BOOL ? random_() % 2 : random_();
      number = problem_.is_order_sensitive() && type_.id != REDUX_DTYPE_BOOL
                   ? Number(bits % 201) - 100
                   : tuner::decode(type_.id, bits);
      if (std::isnan(number)) number = 1;
    }
    return numbers;
  }

  static Numbers with(Numbers numbers, const std::vector<std::uint64_t>& places, Number value) {
    for (const std::uint64_t place : places) numbers.at(place) = value;
    return numbers;
  }

  void add(const std::string& name, const Numbers& numbers, std::uint64_t offset = 1) {
    Case made{name, problem_.at(numbers.size()), unsigned(offset), to_bytes(type_.id, numbers)};
    if (core::info(problem_.op).operands == 2) {
      made.other_offset = cases_.size() % (16 / type_.bytes + 1);
      made.other_bytes = to_bytes(type_.id, random(numbers.size()));
    }
    made.ddof = ddofs.at(cases_.size() % ddofs.size());
    made.expected =
        reduce_on_host(made.problem, made.bytes.data(),
                       made.other_bytes.empty() ? nullptr : made.other_bytes.data(), made.ddof);
    // These sums are exact in any order.
    if (core::plain(problem_.op) == REDUX_OP_SUM && problem_.is_order_sensitive())
      made.expected.words.front().tolerance = 0;
    cases_.push_back(std::move(made));
  }

  core::Problem problem_;
  const core::DtypeInfo& type_;
  std::uint64_t length_;
  std::mt19937_64 random_{1};
  std::vector<Case> cases_;
};

}  // namespace

std::vector<Case> cases_for(const core::Problem& problem, std::uint64_t length) {
  return CaseMaker(problem, length).make();
}

testing::AssertionResult is_right(const Case& given, const tuner::Answer& answer) {
  const auto fault = given.expected.fault_in(answer);
  if (!fault) return testing::AssertionSuccess();
  return testing::AssertionFailure() << core::describe(given.problem) << ", " << given.name
                                     << ", offset " << given.offset << ": " << *fault;
}

}  // namespace redux::test
