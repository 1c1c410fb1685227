#include "tests/support/cases.hpp"

#include <cmath>
#include <random>

namespace redux::test {
namespace {

using Numbers = std::vector<Number>;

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
  }

  void add_integer_cases() {
    const Number range = std::ldexp(1.0L, type_.digits);
    add("all highest", Numbers(length_, range - 1));
    add("all lowest", Numbers(length_, type_.kind == core::Kind::signed_integer ? -range : 0));
  }

  Numbers random(std::uint64_t size) {
    Numbers numbers(size);
    for (Number& number : numbers) {
      const std::uint64_t bits = type_.id == REDUX_BOOL ? random_() % 2 : random_();
      number = problem_.rounds() ? Number(bits % 201) - 100 : tuner::decode(type_.id, bits);
      if (std::isnan(number)) number = 1;
    }
    return numbers;
  }

  static Numbers with(Numbers numbers, const std::vector<std::uint64_t>& places, Number value) {
    for (const std::uint64_t place : places) numbers.at(place) = value;
    return numbers;
  }

  void add(const std::string& name, const Numbers& numbers, std::uint64_t offset = 1) {
    Case made{
        name, problem_.at_size(numbers.size()), unsigned(offset), to_bytes(type_.id, numbers), {}};
    made.expected = reduce_on_host(made.problem, made.bytes.data());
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
  const Number value = tuner::decode(given.problem.accumulator, answer.value);
  const bool has_index = core::info(given.problem.op).has_index;
  if (is_identical(value, given.expected.value) &&
      (!has_index || answer.index == given.expected.index)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << core::describe(given.problem) << ", " << given.name << ", offset " << given.offset
         << ": got " << value << " at " << answer.index << ", not " << given.expected.value
         << " at " << given.expected.index;
}

}  // namespace redux::test
