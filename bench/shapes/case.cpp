#include "bench/shapes/case.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace bench {
namespace {

// The last segment is cut short where the input ends.
ShapedCase segments_of(const std::string& name, std::uint64_t size, auto next_length) {
  std::vector<int> offsets = {0};
  while (std::uint64_t(offsets.back()) < size) {
    offsets.push_back(int(std::min<double>(double(size), offsets.back() + double(next_length()))));
  }
  return {layouts.back(), name, offsets.size() - 1, size, std::move(offsets)};
}

}  // namespace

ShapedCase equal_runs(const LayoutName& kind, std::uint64_t size, std::uint64_t length) {
  const std::uint64_t outputs = std::max<std::uint64_t>(size / length, 1);
  if (kind.layout == Layout::segments) {
    return segments_of(std::to_string(length), outputs * length, [&] { return length; });
  }
  return {kind, std::to_string(length), outputs, outputs * length, {}};
}

std::vector<ShapedCase> ragged_segments(std::uint64_t size) {
  std::mt19937_64 random(2);
  std::vector<ShapedCase> cases;
  for (const int least : {1, 16, 256}) {
    cases.push_back(segments_of("pareto " + std::to_string(least), size, [&] {
      return least * std::pow(1 - std::generate_canonical<double, 53>(random), -1 / 1.2);
    }));
  }
  for (const int most : {15, 1023}) {
    cases.push_back(
        segments_of("1 to " + std::to_string(most), size, [&] { return 1 + random() % most; }));
  }
  for (const std::uint64_t limit : {4, 1}) {
    std::vector<std::uint64_t> lengths(1'000'001);
    std::uint64_t left = size;
    for (std::uint64_t& length : lengths) left -= length = std::min(random() % limit, left);
    lengths[lengths.size() / 3] += left;
    ShapedCase made{
        layouts.back(), limit == 1 ? "huge, empty" : "huge, tiny", lengths.size(), size, {0}};
    for (const std::uint64_t length : lengths)
      made.offsets.push_back(made.offsets.back() + int(length));
    cases.push_back(std::move(made));
  }
  return cases;
}

}  // namespace bench
