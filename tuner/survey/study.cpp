#include "tuner/survey/study.hpp"

#include <algorithm>
#include <cmath>

#include "runtime/src/jit/nvrtc.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/survey/launches.hpp"
#include "tuner/survey/shapes.hpp"

namespace redux::tuner {
namespace {

constexpr std::size_t fewest_scouted = 6;

// How many of each kind of shape it takes.
struct Extent {
  std::size_t scouted;
  std::size_t fitted;  // with those
  std::size_t judged;
  std::size_t imagined;
  std::size_t kernels;  // in the portfolio
  double least_gain;    // of each of those
};

Extent extent_of(const Problem& family, Effort effort) {
  const std::size_t shapes = effort_info(effort).surveyed_shapes;
  // Flat kernels compile quickly, though most have a twin to compile too.
  if (family.shape.layout == Layout::flat)
    return {shapes / 5, shapes / 5, shapes / 20, 5 * shapes, 7, 0.0002};
  return {shapes / 5, shapes, shapes / 10, 50 * shapes, family.shape.is_ragged() ? 8U : 7U, 0.002};
}

const std::optional<Timing>& timing_in(const Trial& trial, Phase phase) {
  return phase == Phase::screen ? trial.screen : trial.final;
}

std::optional<double> clean_time(const Trials& trials, const Config& config, Phase phase) {
  const auto found = trials.find(config);
  if (found == trials.end() || !is_ok(found->second)) return std::nullopt;
  const std::optional<Timing>& timing = timing_in(found->second, phase);
  return timing && !timing->disturbed ? std::optional(timing->time_us) : std::nullopt;
}

std::vector<Config> fastest_of(const TimedShape& shape, std::size_t count) {
  std::vector<Config> configs;
  configs.reserve(shape.times_us.size());
  for (const auto& [config, time] : shape.times_us) configs.push_back(config);
  std::ranges::stable_sort(configs, {}, [&](const Config& one) { return shape.times_us.at(one); });
  configs.resize(std::min(configs.size(), count));
  return configs;
}

}  // namespace

Study::Study(const RunContext& context, const Problem& family)
    : context_(context),
      shortlist_(shortlist(family, context.gpu.model)),
      result_{family, &context.gpu} {
  for (const Config& config : shortlist_) request(config);
}

void Study::measure(Seconds allowance) {
  const Extent extent = extent_of(family(), context_.job.effort);
  const Device& device = context_.gpu.model;
  const std::vector unseen = spread_of_shapes(family(), Purpose::judging, extent.judged, device);
  std::vector problems = spread_of_shapes(family(), Purpose::fitting, extent.fitted, device);
  std::erase_if(problems, [&](const Problem& one) { return std::ranges::count(unseen, one) > 0; });

  context_.store.commit();
  unseen_.clear();
  std::vector<TimedShape> shapes;
  Clock::time_point start = Clock::now();
  std::size_t scouted = 0;
  for (std::size_t judged = 0; scouted < std::min(problems.size(), extent.scouted); ++scouted) {
    if (scouted >= fewest_scouted && Clock::now() - start > 0.8 * allowance) break;
    if (auto timed = screen(problems[scouted], shortlist_)) shapes.push_back(*std::move(timed));
    if (scouted == 0) start = Clock::now();  // that one waited for the compiler
    if (judged * extent.scouted > scouted * extent.judged) continue;
    if (auto timed = screen(unseen[judged++], shortlist_)) unseen_.push_back(*std::move(timed));
  }
  for (TimedShape& shape : shapes) {
    std::erase_if(shape.times_us, [&](const auto& timed) {
      return std::ranges::count(shortlist_, timed.first) == 0;
    });
  }
  if (shortlist_.empty() || unseen_.empty() || 2 * shapes.size() < scouted) return;

  const std::set<Config> portfolio = pick_portfolio(shapes, extent.kernels, extent.least_gain);
  std::vector<Config> configs = shortlist_;
  std::erase_if(configs, [&](const Config& one) { return !portfolio.contains(kernel_of(one)); });
  for (const Config& kernel : portfolio) request(stateless(kernel));
  for (const Problem& problem : std::span(problems).subspan(scouted)) {
    if (Clock::now() - start > allowance) break;
    if (auto timed = screen(problem, configs)) shapes.push_back(*std::move(timed));
  }
  fit_ =
      std::async(std::launch::async, fit_predictor, std::move(shapes), std::move(configs),
                 spread_of_shapes(family(), Purpose::imagining, extent.imagined, device), device);
}

Surveyed Study::give_up(std::string reason) {
  result_.reason = std::move(reason);
  return result_;
}

Surveyed Study::conclude() {
  while (fit_.valid()) {
    Predictor predictor = fit_.get();
    check_kernels(predictor);
    judge(predictor);
    if (!std::ranges::all_of(predictor.configs(), [&](const Config& config) {
          return std::ranges::count(shortlist_, config) > 0;
        })) {
      measure(Seconds::max());
    } else if (predictor.score.judged_shapes > 0) {
      if (!context_.store.store(predictor, family())) {
        context_.observer.warn(describe_family(family()) +
                               ": the stored predictor stays, since it was fitted to more shapes");
      }
      result_.predictor = std::move(predictor);
      return result_;
    }
  }
  result_.has_failed = shortlist_.empty();
  return give_up(result_.has_failed ? "no candidate passed; once the cause is gone, add --retime"
                                    : "the GPU was busy, or had too little free memory");
}

// A screen checks lightly, so each kernel and twin also gets the checks of a final.
void Study::check_kernels(const Predictor& predictor) {
  std::set<Config> kernels;
  for (const Config& config : predictor.configs())
    kernels.insert({kernel_of(config), kernel_of(stateless(config))});
  const Layout layout = family().shape.layout;
  trials_of(family().at(layout == Layout::flat ? 99'999 : typical_shape(layout, 257, 389)),
            {kernels.begin(), kernels.end()}, Phase::final);
}

// The prediction is timed afresh, beside the rule and those that were fastest at the screening.
void Study::judge(Predictor& predictor) {
  std::vector<double> ratios;
  std::vector<double> rule_ratios;
  for (const TimedShape& shape : unseen_) {
    const Config predicted = predictor.choose(shape.problem);
    const Config rule = built_in_rule(shape.problem, context_.gpu.model);
    std::set rivals{predicted, rule};
    std::ranges::copy(fastest_of(shape, 3), std::inserter(rivals, rivals.end()));
    const Trials trials = trials_of(shape.problem, {rivals.begin(), rivals.end()}, Phase::final);
    const auto time_of = [&](const Config& config) {
      return clean_time(trials, config, Phase::final);
    };
    if (!time_of(predicted)) continue;
    double best = HUGE_VAL;
    for (const Config& rival : rivals) best = std::min(best, time_of(rival).value_or(best));
    ratios.push_back(*time_of(predicted) / best);
    if (time_of(rule)) rule_ratios.push_back(*time_of(rule) / best);
  }
  if (ratios.empty()) return;
  predictor.score = {predictor.score.fitted_shapes, int(ratios.size()), geometric_mean(ratios),
                     std::ranges::max(ratios)};
  if (!rule_ratios.empty()) result_.rule_mean = geometric_mean(rule_ratios);
}

std::optional<TimedShape> Study::screen(const Problem& problem,
                                        const std::vector<Config>& configs) {
  const std::vector<Config> launches = distinct_launches(configs, problem, context_.gpu.model);
  const Trials trials = trials_of(problem, launches, Phase::screen);
  TimedShape shape{problem, {}};
  for (const Config& config : launches) {
    if (const auto time = clean_time(trials, config, Phase::screen)) shape.times_us[config] = *time;
  }
  return shape.times_us.empty() ? std::nullopt : std::optional(shape);
}

// If one of the configs needs a time, all are timed, so that they are compared in one round. A
// kernel that has failed, or whose twin has, leaves the shortlist.
Trials Study::trials_of(const Problem& problem, const std::vector<Config>& configs, Phase phase) {
  context_.observer.tick();
  Trials trials = context_.job.retime ? Trials{} : context_.store.trials(problem);
  const auto has_failed = [&](const Config& config) {
    return trials.contains(config) && !is_ok(trials.at(config));
  };
  const EffortInfo& effort = effort_info(context_.job.effort);
  Round round{phase, phase == Phase::screen ? effort.screen_samples : effort.final_samples,
              configs};
  std::erase_if(round.candidates, has_failed);
  if (!std::ranges::all_of(round.candidates, [&](const Config& config) {
        return clean_time(trials, config, phase).has_value();
      })) {
    run_round(problem, std::move(round), trials);
  }
  for (const auto& tried : trials) {
    if (is_ok(tried.second)) continue;
    std::erase_if(shortlist_, [failed = kernel_of(tried.first)](const Config& config) {
      return kernel_of(config) == failed || kernel_of(stateless(config)) == failed;
    });
  }
  return trials;
}

// A candidate that does not compile, or that kills the worker, leaves the others to go again.
void Study::run_round(const Problem& problem, Round round, Trials& trials) try {
  const auto cubin_of = [this](const Config& config) -> const db::Cubin& {
    return await(request(config), context_.observer.tick);
  };
  while (!round.candidates.empty()) {
    Trials fresh;
    for (const Config& config : round.candidates) {
      try {
        cubin_of(config);
      } catch (const SourceError& error) {
        fresh[config] = {.outcome = outcome::not_compiled, .detail = error.what()};
      }
    }
    if (fresh.empty()) fresh = context_.supervisor.measure(problem, round, cubin_of);
    std::erase_if(round.candidates, [&](const Config& config) { return fresh.contains(config); });
    for (auto& [config, trial] : fresh) {
      result_.new_trials += trials.contains(config) ? 0 : 1;
      trial = merge_into(trials[config], trial);
      if (!is_ok(trial)) context_.observer.warn(rejection(problem, config, trial));
    }
    context_.store.add(problem, fresh, context_.job.retime);
  }
} catch (const NoRoom&) {
  return;  // the smaller shapes will do
}

const FutureCubin& Study::request(const Config& config) const {
  return context_.compiler.submit(family(), config, context_.gpu.model.arch);
}

}  // namespace redux::tuner
