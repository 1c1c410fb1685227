// From samples to a time, and whether that time can be true.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include "runtime/src/problem/map.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

// Of an even count, the lower: noise only ever adds time.
inline double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at((values.size() - 1) / 2);
}

// The median, and its standard error as estimated from the median absolute deviation.
inline Timing summarise(std::vector<double> samples, bool disturbed) {
  const double time = median(samples);
  for (double& sample : samples) sample = std::fabs(sample - time);
  constexpr double normal_scale = 1.2533 * 1.4826;
  const double noise = normal_scale * median(samples) / std::sqrt(double(samples.size()));
  // People read these in exports, and further digits would be noise.
  const auto rounded = [](double us) { return std::round(1e4 * us) / 1e4; };
  return {rounded(time), rounded(noise), disturbed};
}

// Whether something held up half of the samples or more, and so the median.
inline bool is_held_up(const std::vector<double>& samples) {
  return !samples.empty() && median(samples) > 1.5 * std::ranges::min(samples);
}

inline bool is_possible(double time_us, const Problem& problem, const Device& device) {
  const double cached = problem.input == REDUX_INPUT_COLD ? 0 : double(device.l2_bytes);
  const auto* map = info(problem.op).map;
  const double from_memory =
      double(map ? problem.size() * map->element_bytes() : problem.bytes()) - cached;
  constexpr double slack = 1.05;
  return time_us > 0 &&
         (device.peak_gbs <= 0 || from_memory <= slack * 1e3 * device.peak_gbs * time_us);
}

inline double geometric_mean(const std::vector<double>& ratios) {
  double sum = 0;
  for (const double ratio : ratios) sum += std::log(ratio);
  return std::exp(sum / double(ratios.size()));
}

}  // namespace redux::tuner
