#include "tuner/search/share.hpp"

#include <algorithm>

namespace redux::tuner {

// A race takes a fixed time, and about twice that again for each millisecond that a call takes.
double work_of(const Problem& problem) {
  // A survey takes longer for each layout in turn: flat, rows, columns and segments.
  if (problem == problem.family()) return std::max(1, 2 * int(problem.shape.layout));
  constexpr double typical_bytes_per_ms = 2e9;
  constexpr double most_bytes = 64e9;  // a larger input is likely to be skipped
  return 1 + 2 * std::min(double(problem.bytes()), most_bytes) / typical_bytes_per_ms;
}

std::vector<Problem> share_of(const std::vector<Problem>& problems, Shard shard) {
  double total = 0;
  for (const Problem& problem : problems) total += work_of(problem);
  std::vector<Problem> share;
  double before = 0;
  for (const Problem& problem : problems) {
    const double middle = before + work_of(problem) / 2;
    if (std::size_t(middle / total * double(shard.count)) == shard.index) share.push_back(problem);
    before += work_of(problem);
  }
  return share;
}

}  // namespace redux::tuner
