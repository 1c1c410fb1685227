#include "runtime/src/select/nearness.hpp"

#include <algorithm>

namespace redux::core {
namespace {

using std::uint64_t;

double ratio(double a, double b) { return std::max({a, b, 1.0}) / std::max(std::min(a, b), 1.0); }

// A call by key does not know how long its runs are.
double run_length(const Shape& shape) {
  if (shape.has_keys()) return 1;
  const uint64_t runs = shape.is_ragged() ? std::max<uint64_t>(shape.outer, 1) : 1;
  return double(shape.length) / double(runs);
}

// Past these limits, a run or a row of columns fills its blocks anyway.
double run_ratio(const Shape& a, const Shape& b) {
  const auto length = [](const Shape& shape) { return std::min(run_length(shape), 65536.0); };
  const auto width = [](const Shape& shape) { return std::min(double(shape.inner), 1024.0); };
  const auto piece = [](const Shape& shape) { return std::min(double(shape.piece), 256.0); };
  return ratio(length(a), length(b)) * ratio(width(a), width(b)) * ratio(piece(a), piece(b));
}

// Below and above these sizes, nothing more changes.
double bytes_ratio(const Shape& tuned, const Problem& wanted) {
  const int width = wanted.element_bytes();
  const auto bytes = [&](const Shape& of) {
    return double(std::clamp<uint64_t>(of.size() * width, 4 << 10, 256 << 20));
  };
  return ratio(bytes(tuned), bytes(wanted.shape));
}

// What it costs to lend between shapes of which only one has aligned rows.
double alignment_ratio(const Shape& tuned, const Problem& wanted) {
  if (tuned.is_spaced != wanted.shape.is_spaced) return 64;
  if (wanted.at(tuned).has_aligned_rows() == wanted.has_aligned_rows()) return 1;
  return tuned.is_across() ? 64 : 1.5;
}

}  // namespace

Distance distance(const Shape& tuned, const Problem& wanted) {
  const Shape& shape = wanted.shape;
  const double unlikeness =
      shape.layout == Layout::flat
          ? 1
          : run_ratio(tuned, shape) * alignment_ratio(tuned, wanted) * bytes_ratio(tuned, wanted);
  return {unlikeness, ratio(double(tuned.size()), double(shape.size())),
          ratio(run_length(tuned), run_length(shape)),
          tuned.lengths == Lengths::uniform ? 2.0 : 1.0};  // the others were asked for by name
}

bool is_in_reach(const Shape& tuned, const Config& config, const Problem& wanted) {
  const Shape& shape = wanted.shape;
  if (!info(config.strategy).suits(config, tuned, wanted)) return false;
  constexpr double reach = 32;
  return bytes_ratio(tuned, wanted) <= reach &&
         (shape.layout == Layout::flat || run_ratio(tuned, shape) <= reach);
}

bool yields_to_prediction(const Shape& tuned, const Problem& wanted) {
  // A default tuning run leaves no flat size further than this from a winner.
  if (tuned.layout == Layout::flat) return bytes_ratio(tuned, wanted) > 1.6;
  return distance(tuned, wanted).front() > 1.2;
}

bool yields_to_rule(const Shape& tuned, const Config& config, const Problem& wanted) {
  return config.segment_stage == SegmentStage::scan &&
         std::max(bytes_ratio(tuned, wanted), run_ratio(tuned, wanted.shape)) > 1.5;
}

}  // namespace redux::core
