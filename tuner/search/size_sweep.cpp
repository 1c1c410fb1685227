#include "tuner/search/size_sweep.hpp"

#include <algorithm>

#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/strategies/strategy.hpp"
#include "tuner/search/twins.hpp"
#include "tuner/search/verdict.hpp"

namespace redux::tuner {
namespace {

template <class Filter>
std::optional<double> best_time(const Trials& finalists, Filter passes) {
  std::optional<double> best;
  for (const auto& [config, trial] : finalists) {
    if (passes(config) && (!best || trial.final->time_us < *best)) best = trial.final->time_us;
  }
  return best;
}

bool has_failed(const Trials& trials, const Config& config) {
  return trials.contains(config) && !is_ok(trials.at(config));
}

// On a stream, or under capture.
bool fails_somewhere(const Trials& trials, const Config& config) {
  return has_failed(trials, with_plain_twin(config)) ||
         has_failed(trials, stateless(with_plain_twin(config)));
}

std::optional<Config> plain_config_of(const Entry* stored) {
  return stored ? std::optional(with_plain_twin(stored->config)) : std::nullopt;
}

}  // namespace

SizeSweep::SizeSweep(const RunContext& context, std::deque<Problem> problems)
    : context_(context), problems_(std::move(problems)) {}

bool SizeSweep::is_ready() const {
  return std::ranges::all_of(awaited_, [](const FutureCubin& cubin) {
    return cubin.wait_for(Seconds(0)) == std::future_status::ready;
  });
}

void SizeSweep::step(std::optional<Seconds> allowance) {
  awaited_.clear();
  if (race_ && !round_) return store_winners();
  try {
    race_ ? run_round() : start_race();
  } catch (const NoRoom& error) {
    return finish({.problem = problems_.front(), .reason = error.what()});
  }
  if (allowance && Clock::now() - started_ > *allowance) race_->hurry();
  plan_round();
}

void SizeSweep::give_up(const std::string& reason) {
  while (!problems_.empty()) finish({.problem = problems_.front(), .reason = reason});
}

void SizeSweep::start_race() {
  const Job& job = context_.job;
  const Problem problem = problems_.front().loosest();
  const Config rule = with_plain_twin(built_in_rule(problem, context_.gpu.model));
  Field field{.seeds = seeds_, .references = {rule}};
  field.seeds.push_back(rule);
  if (job.random > 0) {
    field.extras = Space(Effort::exhaustive).sample(job.random, job.seed, problem, context_.gpu);
  }
  if (!job.retime) field.known = context_.store.trials(problem);
  for (const Mode mode : problem.kindred_modes()) {
    field.references.push_back(
        with_plain_twin(context_.store.previous_choice(problem.in_mode(mode)).config));
    field.references.push_back(
        with_plain_twin(context_.store.untuned_choice(problem.in_mode(mode)).config));
    const Entry* stored = context_.store.stored_winner(problem.in_mode(mode));
    if (!stored) continue;
    const Config& config = field.references.emplace_back(with_plain_twin(stored->config));
    // A winner is dropped only for failing here and now, and not on an earlier or imported trial.
    for (const Config& part : {config, stateless(config)}) {
      if (has_failed(field.known, part)) field.known.erase(part);
    }
  }
  known_trials_ = field.known.size();
  race_.emplace(problem, context_.gpu, job.space, job.effort, std::move(field));
  started_ = Clock::now();
}

void SizeSweep::plan_round() {
  round_ = race_->next();
  if (!round_) round_ = round_of_twins();
  if (!round_) return pick_winners();
  context_.supervisor.warm_up();
  for (const Config& config : round_->candidates) awaited_.push_back(request(config));
}

void SizeSweep::run_round() {
  Trials uncompiled;
  for (const Config& config : round_->candidates) {
    try {
      request(config).get();
    } catch (const SourceError& error) {
      uncompiled[config] = {.outcome = outcome::not_compiled, .detail = error.what()};
    }
  }
  const auto cubin_of = [this](const Config& config) -> const db::Cubin& {
    return request(config).get();
  };
  record(uncompiled.empty() ? context_.supervisor.measure(problems_.front(), *round_, cubin_of)
                            : uncompiled);
}

void SizeSweep::record(const Trials& trials) {
  Trials merged;
  for (const auto& [config, trial] : trials) {
    merged[config] = race_->record(config, trial);
    if (!is_ok(trial)) context_.observer.warn(rejection(problems_.front(), config, trial));
  }
  context_.store.add(problems_.front(), merged, context_.job.retime);
}

// A reference can win only if it is in the space, or is the stored winner. A pin has no rival.
Trials SizeSweep::finalists_for(const Problem& problem, const Entry* stored) const {
  Trials finalists = race_->results();
  std::erase_if(finalists, [&](const auto& finalist) {
    const Config& config = finalist.first;
    if (fails_somewhere(race_->trials(), config)) return true;
    if (stored && config == with_plain_twin(stored->config)) return false;
    if (stored && stored->pinned) return true;
    return objection(config, problem) ||
           !(race_->is_entered(config) || context_.job.space.contains(config, problem));
  });
  return finalists;
}

std::optional<SizeSweep::Pick> SizeSweep::pick_for(const Problem& problem) const {
  const Entry* stored = context_.store.stored_winner(problem);
  if (const db::Winner* record = context_.store.stored_record(problem); record && !stored) {
    context_.observer.warn(fmt::format("{}: this release cannot run the {}", describe(problem),
                                       record->pinned ? "pin, which stays in place of a winner"
                                                      : "stored winner, and replaces it"));
  }
  // Not even a pin may go on giving wrong answers.
  if (stored && fails_somewhere(race_->trials(), stored->config)) {
    context_.observer.warn(fmt::format("{}: dropped the {} {}, which failed", describe(problem),
                                       stored->pinned ? "pin" : "stored winner",
                                       describe(stored->config)));
    context_.store.drop_winner(problem);
    stored = nullptr;
  }
  const Trials finalists = finalists_for(problem, stored);
  const auto winner = pick_winner(finalists, plain_config_of(stored));
  if (!winner) return std::nullopt;
  const Timing& timing = *finalists.at(*winner).final;
  const bool is_pinned = stored && stored->pinned;
  if (stored && !db::supersedes(timing, stored->timing) &&
      finalists.contains(with_plain_twin(stored->config))) {
    context_.observer.warn(describe(problem) + ": the GPU was busy, so the stored winner stays");
    return Pick{problem, {problem.shape, stored->config, stored->timing, is_pinned}};
  }
  Entry entry{problem.shape, winner == plain_config_of(stored) ? stored->config : *winner, timing,
              is_pinned};
  if (!is_pinned) {
    entry.config = with_best_twin(entry.config, with_each_twin(*winner, problem, context_.gpu),
                                  race_->trials());
  }
  return Pick{problem, entry, !context_.store.has_winner(problem, entry)};
}

// Of the winners as they stand. A twin that fails takes its winner with it, and the next is tried.
std::optional<Round> SizeSweep::round_of_twins() const {
  const Trials& trials = race_->trials();
  std::set<Config> untimed;
  for (const Mode mode : problems_.front().kindred_modes()) {
    const Problem problem = problems_.front().in_mode(mode);
    const Entry* stored = context_.store.stored_winner(problem);
    if (stored && fails_somewhere(trials, stored->config)) stored = nullptr;
    const auto winner = pick_winner(finalists_for(problem, stored), plain_config_of(stored));
    if (!winner) continue;
    for (const Config& choice : with_each_twin(*winner, problem, context_.gpu)) {
      if (race_->lacks(stateless(choice), Phase::final)) untimed.insert(stateless(choice));
    }
  }
  if (untimed.empty()) return std::nullopt;
  return Round{Phase::final,
               effort_info(context_.job.effort).final_samples,
               {untimed.begin(), untimed.end()}};
}

void SizeSweep::pick_winners() {
  picks_.clear();
  for (const Mode mode : problems_.front().kindred_modes()) {
    const std::optional<Pick> pick = pick_for(problems_.front().in_mode(mode));
    if (!pick) continue;
    const Config& config = picks_.emplace_back(*pick).entry.config;
    if (pick->is_news)
      awaited_.insert(awaited_.end(), {request(config), request(stateless(config))});
  }
}

void SizeSweep::store_winners() {
  db::Table table;
  for (const Pick& pick : picks_) {
    if (!pick.is_news) continue;
    table.winners.push_back(context_.store.winner_record(pick.problem, pick.entry));
    table.cubins.push_back(request(pick.entry.config).get());
    table.cubins.push_back(request(stateless(pick.entry.config)).get());
  }
  if (!table.winners.empty()) context_.store.store(std::move(table), problems_.front());
  seeds_ = race_->leaders();
  finish(result());
}

Result SizeSweep::result() const {
  const Problem& problem = problems_.front();
  const Trials& trials = race_->trials();
  Result result{
      .problem = problem, .trials = trials.size(), .new_trials = trials.size() - known_trials_};
  result.failed_trials =
      std::ranges::count_if(trials, [](const auto& tried) { return !is_ok(tried.second); });

  const auto pick = std::ranges::find(picks_, problem, &Pick::problem);
  if (pick == picks_.end()) {
    result.status = Result::Status::failed;
    result.reason = "no candidate passed; once the cause is gone, add --retime";
    return result;
  }
  const Entry* stored = context_.store.stored_winner(problem);
  const Trials all = race_->results();
  const auto time_of = [&](const Config& config) {
    return best_time(all, [&](const Config& c) { return c == with_plain_twin(config); });
  };
  result.status = Result::Status::tuned;
  result.winner = pick->entry.config;
  result.timing = pick->entry.timing.value();
  result.is_kept = plain_config_of(stored) == with_plain_twin(pick->entry.config);
  result.is_pinned = pick->entry.pinned;
  result.fastest_us = best_time(all, [&](const Config& c) { return !objection(c, problem); });
  result.previous_us = time_of(context_.store.previous_choice(problem).config);
  result.untuned_us = time_of(context_.store.untuned_choice(problem).config);
  result.rule_us = time_of(built_in_rule(problem, context_.gpu.model));
  result.atomic_us = best_time(all, [](const Config& c) { return c.strategy == Strategy::atomic; });
  result.multipass_us =
      best_time(all, [](const Config& c) { return c.strategy == Strategy::multipass; });
  return result;
}

void SizeSweep::finish(Result result) {
  result.gpu = &context_.gpu;
  context_.observer.finished(result);
  problems_.pop_front();
  race_.reset();
  round_.reset();
}

const FutureCubin& SizeSweep::request(const Config& config) const {
  return context_.compiler.submit(problems_.front(), config, context_.gpu.model.arch);
}

}  // namespace redux::tuner
