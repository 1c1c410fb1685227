#include "tuner/search/verdict.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace redux::tuner {
namespace {

// Differences below this share of the time do not count for much.
constexpr double tie_margin = 0.01;

bool clearly_beats(const Timing& a, const Timing& b) {
  if (a.disturbed != b.disturbed) return b.disturbed;
  return b.time_us - a.time_us >
         std::max(tie_margin * b.time_us, 3 * std::hypot(a.noise_us, b.noise_us));
}

// One winner serves all callers, so the chained time has a say among those near the best.
double score(const Trial& trial) {
  constexpr double chained_weight = 0.25;
  return std::lerp(trial.final->time_us, trial.chained_us.value_or(trial.final->time_us),
                   chained_weight);
}

// Among ties: the same bits in every mode, then any fixed order.
auto preference(const Config& config) {
  return std::pair(!info(config.strategy).keeps_order, config);
}

const Trial& best_of(const Trials& trials, auto measure) {
  return std::ranges::min_element(trials, {},
                                  [&](const auto& tried) { return measure(tried.second); })
      ->second;
}

}  // namespace

std::optional<Config> pick_winner(const Trials& finalists, const std::optional<Config>& stored) {
  if (finalists.empty()) return std::nullopt;
  const Timing& fastest =
      *best_of(finalists, [](const Trial& trial) { return trial.final->rank(); }).final;
  if (stored && finalists.contains(*stored) &&
      !clearly_beats(fastest, *finalists.at(*stored).final))
    return stored;

  Trials contenders = finalists;
  std::erase_if(contenders, [&](const auto& tried) {
    const Timing& timing = *tried.second.final;
    return timing.disturbed != fastest.disturbed ||
           timing.time_us > (1 + tie_margin) * fastest.time_us;
  });
  const Trial& best = best_of(contenders, score);
  std::optional<Config> winner;
  for (const auto& [config, trial] : contenders) {
    const bool is_tied = score(trial) <= score(best) + best.final->noise_us;
    if (is_tied && (!winner || preference(config) < preference(*winner))) winner = config;
  }
  return winner;
}

}  // namespace redux::tuner
