#include "tuner/measure/round_runner.hpp"

#include <algorithm>

#include "tuner/measure/statistics.hpp"

namespace redux::tuner {
namespace {

using std::uint64_t;

class RoundRunner {
 public:
  RoundRunner(GpuSession& session, const Problem& problem, Phase phase,
              const std::vector<Candidate>& candidates, Subject& subject, const Announce& announce)
      : session_(session),
        problem_(problem),
        phase_(phase),
        candidates_(candidates),
        subject_(subject),
        announce_(announce),
        stride_(subject.call_bytes()),
        calls_(calls_per_sample()) {
    for (const Candidate& candidate : candidates) {
      trials_.push_back({.outcome = outcome::ok, .resources = candidate.resources});
    }
  }

  std::vector<Trial> run(int samples) {
    const uint64_t inputs = problem_.input == REDUX_INPUT_COLD ? calls_ : 1;
    session_.reserve(inputs * stride_);
    for (const Recipe& recipe : subject_.recipes(phase_)) verify(recipe);

    timed_ = subject_.lay_out_timed(inputs);
    session_.copy_keys_for(timed_);
    // A disturbance is often brief, so it gets a second try.
    if (!time(samples)) time(samples);
    for (Trial& trial : trials_) refuse_if_impossible(trial);
    if (phase_ == Phase::final && calls_ > 1) time_chained();
    return trials_;
  }

 private:
  // Runs `action` on each candidate that has not failed.
  void for_each_runner(const std::function<void(std::size_t)>& action) {
    session_.wait();
    for (std::size_t i = 0; i < candidates_.size(); ++i) {
      if (!is_ok(trials_[i])) continue;
      announce_(i);
      action(i);
    }
    announce_(std::nullopt);
  }

  std::optional<std::string> fault_of(const std::function<void(const Reduction&)>& launch,
                                      const Check& check) {
    for (const Results& results : check.results) results.poison(session_.stream());
    launch(check.reduction);
    session_.clean_workspace();
    for (const Results& results : check.results) {
      if (auto fault = results.fault(session_.stream())) return fault;
    }
    return std::nullopt;
  }

  void verify(const Recipe& recipe) {
    const Check check = subject_.lay_out(recipe);
    for_each_runner([&](std::size_t i) {
      if (recipe.tenths && !candidates_[i].can_win) return;
      std::optional fault = fault_of(candidates_[i].launch, check);
      if (!fault && phase_ == Phase::final && candidates_[i].launch_as_captured)
        fault = fault_of(candidates_[i].launch_as_captured, check);
      if (fault) {
        trials_[i].outcome = outcome::wrong;
        const bool is_flat = recipe.shape.layout == Layout::flat;
        trials_[i].detail = fmt::format(
            "{} for {} at offset {}", *fault,
            is_flat ? fmt::format("{} elements", recipe.shape.size()) : shape_label(recipe.shape),
            recipe.offset);
      }
    });
  }

  // Candidates take turns, so that drift touches all alike. False if the GPU was disturbed.
  bool time(int samples) {
    std::vector<std::vector<double>> times(candidates_.size());
    for (int i = 0; i < samples; ++i) {
      // Clear losers take only the first third of the turns.
      const double bar = 3 * i < samples
                             ? HUGE_VAL
                             : leading_time(times) * (phase_ == Phase::screen ? 1.15 : 1.05);
      for_each_runner([&](std::size_t which) {
        if (i > 0 && candidates_[which].can_win && std::ranges::min(times[which]) > bar) return;
        times[which].push_back(sample(candidates_[which], /*follows_kernel=*/true));
      });
    }
    // The samples show a disturbance that has ended, and the watch one that goes on.
    const bool disturbed = std::ranges::any_of(times, is_held_up) || session_.is_disturbed();
    for (std::size_t i = 0; i < trials_.size(); ++i) {
      if (is_ok(trials_[i])) timing_of(trials_[i]) = summarise(times[i], disturbed);
    }
    return !disturbed;
  }

  double leading_time(const std::vector<std::vector<double>>& times) const {
    double least = HUGE_VAL;
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (is_ok(trials_[i]) && candidates_[i].sets_the_pace)
        least = std::min(least, median(times[i]));
    }
    return least;
  }

  // Calls back to back, where each starts before the last has ended.
  void time_chained() {
    for_each_runner([&](std::size_t which) {
      if (!candidates_[which].can_win) return;
      std::vector<double> times(3);
      for (double& time : times) time = sample(candidates_[which], /*follows_kernel=*/false);
      trials_[which].chained_us = median(times);
    });
  }

  // With `follows_kernel`, an ordinary kernel comes before each call, as in an application.
  double sample(const Candidate& candidate, bool follows_kernel) {
    const uint64_t count = std::min(calls_, candidate.most_calls);
    const auto set_input_state = [&] {
      if (problem_.input == REDUX_INPUT_PRODUCED) session_.produce(stride_);
      if (problem_.input == REDUX_INPUT_WARM) session_.read_input(stride_);
    };
    const auto calls = [&] {
      for (uint64_t call = 0; call < count; ++call) {
        if (follows_kernel) session_.launch_empty_kernel();
        candidate.launch(timed_[call % timed_.size()]);
      }
    };
    session_.evict_cache();
    return session_.time(set_input_state, calls) / double(count);
  }

  // Enough calls to drown the events' own cost, as far as time and memory allow.
  uint64_t calls_per_sample() const {
    if (problem_.input == REDUX_INPUT_PRODUCED) return 1;  // the producer's time must stay out
    const double peak_gbs = std::max(session_.gpu().model.peak_gbs, 100.0);
    const double guess_us = 3.5 + 1e-3 * double(problem_.bytes()) / peak_gbs;
    const auto wanted = uint64_t((phase_ == Phase::screen ? 80 : 400) / guess_us);
    return std::clamp<uint64_t>(std::min(wanted, session_.capacity() / 2 / stride_), 1, 50);
  }

  std::optional<Timing>& timing_of(Trial& trial) const {
    return phase_ == Phase::screen ? trial.screen : trial.final;
  }

  void refuse_if_impossible(Trial& trial) const {
    if (!is_ok(trial)) return;
    const double time_us = timing_of(trial)->time_us;
    if (is_possible(time_us, problem_, session_.gpu().model)) return;
    trial.outcome = outcome::impossible;
    trial.detail = fmt::format("took {:.3g} us, which is faster than the memory allows", time_us);
    timing_of(trial).reset();
  }

  GpuSession& session_;
  const Problem& problem_;
  Phase phase_;
  const std::vector<Candidate>& candidates_;
  Subject& subject_;
  const Announce& announce_;
  std::vector<Reduction> timed_;
  uint64_t stride_;  // between the inputs of a sample's calls
  uint64_t calls_;
  std::vector<Trial> trials_;
};

}  // namespace

std::vector<Trial> run_round(GpuSession& session, const Problem& problem, Phase phase, int samples,
                             const std::vector<Candidate>& candidates, Subject& subject,
                             const Announce& announce) {
  return RoundRunner(session, problem, phase, candidates, subject, announce).run(samples);
}

}  // namespace redux::tuner
