#include "tuner/verify/offsets.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace redux::tuner {
namespace {

using std::uint64_t;

// `chance` is between 0 and 1.
double weight_of(Lengths kind, double chance) {
  constexpr double pareto_index = 1.2;
  if (kind == Lengths::power_law) return std::pow(chance, -1 / pareto_index);
  if (kind == Lengths::one_huge) return std::floor(4 * chance);
  return kind == Lengths::equal ? 1 : chance;
}

}  // namespace

Offsets::Offsets(const Shape& segments)
    : shape_(segments), least_(segments.has_keys() ? 1 : 0), cycle_{0} {
  shape_.length -= std::min(least_ * shape_.outer, shape_.length);
  const uint64_t period =
      shape_.lengths == Lengths::equal ? 1 : std::clamp<uint64_t>(shape_.outer, 1, 1 << 16);
  std::mt19937_64 random(1);
  while (cycle_.size() <= period) {
    cycle_.push_back(cycle_.back() +
                     weight_of(shape_.lengths, (double(random() >> 12) + 0.5) * 0x1p-52));
  }
  if (shape_.lengths == Lengths::one_huge) {
    const double tiny = weight_before(shape_.outer);
    huge_ = std::max({double(shape_.length) - tiny, tiny, 1.0});
  }
  scale_ = static_cast<long double>(shape_.length) / weight_before(shape_.outer);
}

uint64_t Offsets::operator[](uint64_t segment) const {
  if (segment >= shape_.outer) return least_ * shape_.outer + shape_.length;
  return least_ * segment + std::min(uint64_t(scale_ * weight_before(segment)), shape_.length);
}

double Offsets::weight_before(uint64_t segment) const {
  const uint64_t period = cycle_.size() - 1;
  const uint64_t cycles = period == 1 ? segment : segment / period;
  return double(cycles) * cycle_.back() + cycle_[segment - cycles * period] +
         (segment > shape_.outer / 2 ? huge_ : 0);
}

}  // namespace redux::tuner
