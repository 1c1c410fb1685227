#include "tests/support/reference.hpp"

#include <cmath>
#include <cstring>

namespace redux::test {
namespace {

Number element(const core::Problem& problem, const void* data, std::uint64_t i) {
  const int width = core::info(problem.dtype).bytes;
  std::uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const char*>(data) + i * width, width);
  return tuner::decode(problem.dtype, bits);
}

Number sum(const core::Problem& problem, const void* data) {
  Number total = 0;
  std::uint64_t wrapped = 0;
  for (std::uint64_t i = 0; i < problem.size; ++i) {
    total += element(problem, data, i);
    if (!problem.rounds()) wrapped += tuner::encode(REDUX_U64, element(problem, data, i));
  }
  return problem.rounds() ? total : tuner::decode(problem.accumulator, wrapped);
}

Number identity(const core::DtypeInfo& type, bool largest) {
  if (type.is_float()) return largest ? -HUGE_VALL : HUGE_VALL;
  const Number range = std::ldexp(1.0L, type.digits);
  if (!largest) return range - 1;
  return type.kind == core::Kind::signed_integer ? -range : 0;
}

}  // namespace

Expected reduce_on_host(const core::Problem& problem, const void* data) {
  if (problem.op == REDUX_SUM) return {sum(problem, data)};
  const bool largest = problem.op == REDUX_MAX || problem.op == REDUX_ARGMAX;
  const bool orders_zeros = !core::info(problem.op).has_index;
  Expected best{identity(core::info(problem.dtype), largest)};
  for (std::uint64_t i = 0; i < problem.size && !std::isnan(best.value); ++i) {
    const Number x = element(problem, data, i);
    const bool is_better_zero =
        orders_zeros && x == 0 && best.value == 0 && std::signbit(x) != largest;
    if (i == 0 || std::isnan(x) || is_better_zero || (largest ? x > best.value : x < best.value)) {
      best = {x, static_cast<std::int64_t>(i)};
    }
  }
  return best;
}

std::vector<std::uint8_t> to_bytes(core::Dtype dtype, const std::vector<Number>& numbers) {
  const std::size_t width = core::info(dtype).bytes;
  std::vector<std::uint8_t> bytes(numbers.size() * width);
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    const std::uint64_t bits = tuner::encode(dtype, numbers[i]);
    std::memcpy(&bytes[i * width], &bits, width);
  }
  return bytes;
}

bool is_identical(Number a, Number b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace redux::test
