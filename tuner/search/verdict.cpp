#include "tuner/search/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace redux::tuner {
namespace {

// Whether `a` beats `b` by more than `share` of the time, and by more than `errors` standard
// errors.
bool beats(const Timing& a, const Timing& b, double share, double errors) {
  if (a.disturbed != b.disturbed) return b.disturbed;
  const double margin = std::max(share * b.time_us, errors * std::hypot(a.noise_us, b.noise_us));
  return a.time_us < b.time_us - margin;
}

// Among ties: the same bits in every mode; then a prefetch, which pays where reductions follow
// each other; then any fixed order.
auto preference(const Config& config) {
  return std::tuple(!info(config.strategy).keeps_order, config.prefetch_tiles == 0, config);
}

}  // namespace

std::optional<Config> pick_winner(const Trials& finalists, const std::optional<Config>& stored) {
  if (finalists.empty()) return std::nullopt;
  const auto order = [](const auto& finalist) {
    return std::pair(finalist.second.final->disturbed, finalist.second.final->time_us);
  };
  const Timing& best = *std::ranges::min_element(finalists, {}, order)->second.final;
  if (stored && finalists.contains(*stored) &&
      !beats(best, *finalists.at(*stored).final, 0.01, 3)) {
    return stored;
  }

  std::optional<Config> winner;
  for (const auto& [config, trial] : finalists) {
    const bool is_tied =
        !beats(best, *trial.final, 0.001, 1) && trial.final->time_us <= 1.005 * best.time_us;
    if (is_tied && (!winner || preference(config) < preference(*winner))) winner = config;
  }
  return winner;
}

}  // namespace redux::tuner
