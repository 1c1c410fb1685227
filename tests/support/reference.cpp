#include "tests/support/reference.hpp"

#include <cmath>
#include <cstring>

#include "tuner/verify/tree.hpp"

namespace redux::test {
namespace {

Number element(const core::Problem& problem, const void* data, std::int64_t i) {
  const int width = core::info(problem.dtype).bytes;
  std::uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const char*>(data) + i * width, width);
  return tuner::decode(problem.dtype, bits);
}

}  // namespace

Expected reduce_terms(const core::Problem& family, std::vector<tuner::Term> shown,
                      std::uint64_t length, double ddof) {
  if (family.mode != REDUX_MODE_INVARIANT)
    return tuner::expected_of(family, std::move(shown), ddof);
  std::vector<std::optional<tuner::Term>> all(length);
  for (const tuner::Term& term : shown) all[term.first] = term;
  return tuner::with_bits_of_tree(tuner::expected_of(family, std::move(shown), ddof), family,
                                  {length, [&](std::uint64_t i) { return all[i]; }}, ddof);
}

Expected reduce_on_host(const core::Problem& problem, const void* data, const void* other,
                        double ddof) {
  std::vector<tuner::Term> terms(problem.size());
  for (std::int64_t i = 0; i < std::ssize(terms); ++i) {
    terms[i] = {element(problem, data, i), other ? element(problem, other, i) : 0, 1,
                std::uint64_t(i)};
  }
  return reduce_terms(problem, std::move(terms), problem.size(), ddof);
}

Expected reduce_gathered(const core::Problem& family, const core::Reduction::Operands& operands,
                         const Places& places, double ddof) {
  const auto number = [&](int k, std::size_t i) {
    return k < core::info(family.op).operands ? element(family, operands[k], places[k][i]) : 0;
  };
  std::vector<tuner::Term> terms(places[0].size());
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = {number(0, i), number(1, i), 1, i};
  const core::Problem problem = family.at(terms.size());
  return reduce_terms(problem, std::move(terms), problem.size(), ddof);
}

core::Problem as_played(const core::Problem& problem) {
  if (!core::info(problem.op).is_custom()) return problem;
  return core::resolve(
      {REDUX_OP_SUM, problem.dtype, REDUX_DTYPE_AUTO, problem.mode, problem.input, problem.shape});
}

tuner::Answer answer_from(const Expected& expected) {
  tuner::Answer answer{};
  for (std::size_t i = 0; i < expected.words.size(); ++i) {
    answer.at(i) = tuner::encode(expected.words[i].dtype, expected.words[i].value);
  }
  return answer;
}

std::vector<std::uint8_t> to_bytes(core::Dtype dtype, const std::vector<Number>& numbers) {
  const std::size_t width = core::info(dtype).bytes;
  std::vector<std::uint8_t> bytes(numbers.size() * width);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    std::uint64_t bits = tuner::encode(dtype, numbers[i]);
    if (dtype == REDUX_DTYPE_BOOL) bits *= std::array{1, 2, 255, 128, 1}.at(i % 5);
    std::memcpy(&bytes[i * width], &bits, width);
  }
  return bytes;
}

}  // namespace redux::test
