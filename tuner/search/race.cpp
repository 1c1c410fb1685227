#include "tuner/search/race.hpp"

#include <algorithm>
#include <tuple>

namespace redux::tuner {
namespace {

// Trials are committed round by round, so this bounds what an interruption loses.
constexpr std::size_t most_in_a_round = 64;

void append_new(std::vector<Config>& list, const Config& config) {
  if (std::ranges::count(list, config) == 0) list.push_back(config);
}

template <class Filter>
void append_best(std::vector<Config>& list, const std::vector<Config>& standings, std::size_t count,
                 Filter passes) {
  for (auto config = standings.begin(); config != standings.end() && count > 0; ++config) {
    if (!passes(*config)) continue;
    append_new(list, *config);
    --count;
  }
}

void append_best_of_each_strategy(std::vector<Config>& list, const std::vector<Config>& standings) {
  for (const StrategyInfo& strategy : strategies()) {
    append_best(list, standings, 1,
                [&](const Config& config) { return config.strategy == strategy.id; });
  }
}

}  // namespace

Race::Race(const Problem& problem, const Gpu& gpu, const Space& space, Effort effort, Field field)
    : problem_(problem),
      gpu_(gpu),
      space_(space),
      effort_(effort_info(effort)),
      references_(std::move(field.references)),
      trials_(std::move(field.known)),
      refinements_left_(effort_.refinements) {
  // What an earlier run timed on a busy GPU is timed again.
  for (auto& [config, trial] : trials_) {
    if (trial.screen && trial.screen->disturbed) trial.screen.reset();
    if (trial.final && trial.final->disturbed) trial.final.reset();
  }
  for (const Config& seed : field.seeds) {
    const Config config = settle(seed, problem, gpu);
    if (space.contains(config, problem) && space.is_plausible(config, problem)) enter(config);
  }
  for (const Config& config : space.opening(problem, gpu)) enter(config);
  for (const Config& config : field.extras) enter(config);
}

void Race::enter(const Config& config) {
  if (entered_.insert(config).second) entrants_.push_back(config);
}

// The default mode gets most of the search.
bool Race::is_repeatable(const Config& config) const {
  return !objection(config, problem_.strictest());
}

bool Race::lacks(const Config& config, Phase phase) const {
  const auto found = trials_.find(config);
  if (found == trials_.end()) return true;
  const Trial& trial = found->second;
  return is_ok(trial) && !(phase == Phase::screen ? trial.screen : trial.final);
}

std::optional<Round> Race::next() {
  while (!is_hurried_ || standings().empty()) {
    Round round{Phase::screen, effort_.screen_samples, {}};
    append_best(round.candidates, entrants_, most_in_a_round,
                [this](const Config& config) { return lacks(config, Phase::screen); });
    if (!round.candidates.empty()) return round;
    if (!refine()) break;
  }

  // If one finalist needs a time, all are timed again, so that they are compared in one round.
  const std::vector<Config> chosen = finalists();
  if (std::ranges::none_of(chosen,
                           [this](const Config& config) { return lacks(config, Phase::final); })) {
    return std::nullopt;
  }
  return Round{Phase::final, effort_.final_samples, chosen};
}

const Trial& Race::record(const Config& config, const Trial& trial) {
  return merge_into(trials_[config], trial);
}

// Enters the leaders' neighbours. False when there is no step left to take.
bool Race::refine() {
  if (refinements_left_ == 0) return false;
  --refinements_left_;
  const std::size_t before = entrants_.size();
  const auto step_around = [this](const Config& leader, auto is_due) {
    for (const Tunable& tunable : tunables()) {
      if (!is_due(tunable)) continue;
      for (const Config& step : space_.steps(leader, tunable, problem_, gpu_)) enter(step);
    }
  };
  const std::vector<Config> ranked = leaders();
  const std::vector<Config> fastest = standings();
  std::set<bool> kinds;
  for (std::size_t rank = 0; rank < ranked.size(); ++rank) {
    const Config& leader = ranked[rank];
    // Steps that cost a compile are for the best. A change of strategy is for the best with one
    // block and the best with many.
    const bool is_best = rank < effort_.leaders || leader == fastest.front();
    const bool leads_its_kind = kinds.insert(info(leader.strategy).is_multi_block).second;
    step_around(leader, [&](const Tunable& tunable) {
      return tunable.name == "strategy" ? leads_its_kind : is_best || tunable.kernel_type.empty();
    });
  }
  return entrants_.size() > before;
}

std::vector<Config> Race::standings() const {
  std::vector<std::tuple<double, Config>> timed;
  for (const Config& config : entrants_) {
    const auto found = trials_.find(config);
    if (found != trials_.end() && is_ok(found->second) && found->second.screen) {
      timed.emplace_back(found->second.screen->time_us, config);
    }
  }
  std::ranges::sort(timed);
  std::vector<Config> ranked;
  ranked.reserve(timed.size());
  for (const auto& [time, config] : timed) ranked.push_back(config);
  return ranked;
}

std::vector<Config> Race::leaders() const {
  const std::vector<Config> ranked = standings();
  std::vector<Config> best;
  append_best(best, ranked, effort_.leaders,
              [this](const Config& config) { return is_repeatable(config); });
  append_best_of_each_strategy(best, ranked);
  return best;
}

std::vector<Config> Race::finalists() const {
  const std::vector<Config> ranked = standings();
  std::vector<Config> chosen;
  const auto is_repeatable = [this](const Config& config) { return this->is_repeatable(config); };
  append_best(chosen, ranked, effort_.finalists, is_repeatable);
  append_best(chosen, ranked, effort_.leaders, [](const Config&) { return true; });
  // A prefetch may tie here, and win where calls are chained.
  append_best(chosen, ranked, effort_.leaders, [&](const Config& config) {
    return is_repeatable(config) && config.prefetch_tiles > 0;
  });
  append_best_of_each_strategy(chosen, ranked);
  for (const Config& config : references_) {
    if (!trials_.contains(config) || is_ok(trials_.at(config))) append_new(chosen, config);
  }
  return chosen;
}

Trials Race::results() const {
  Trials passed;
  for (const Config& config : finalists()) {
    if (!lacks(config, Phase::final)) passed[config] = trials_.at(config);
  }
  return passed;
}

}  // namespace redux::tuner
