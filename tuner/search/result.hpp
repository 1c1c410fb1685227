// How the tuning of one problem ended, or the survey of one family.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "runtime/src/cuda/gpu.hpp"
#include "runtime/src/select/predictor.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

struct Result {
  enum class Status {
    tuned,
    skipped,  // out of memory or out of time
    failed,   // no candidate was right
  };

  Problem problem;
  const Gpu* gpu = nullptr;
  Status status = Status::skipped;
  std::string reason;  // unless tuned

  Config winner;
  Timing timing;
  bool is_kept = false;  // the winner was stored before this run
  bool is_pinned = false;

  // From the same final as the winner's time.
  std::optional<double> fastest_us;   // of any finalist that the mode allows
  std::optional<double> previous_us;  // of what the runtime chose before this run
  std::optional<double> untuned_us;   // of what it chooses with only the shipped tables
  std::optional<double> rule_us;
  std::optional<double> atomic_us;
  std::optional<double> multipass_us;

  std::size_t trials = 0;
  std::size_t new_trials = 0;
  std::size_t failed_trials = 0;
};

struct Surveyed {
  Problem family;
  const Gpu* gpu = nullptr;
  std::optional<Predictor> predictor;
  std::string reason;               // if there is none
  bool has_failed = false;          // no kernel was right
  std::optional<double> rule_mean;  // the built-in rule's score on the same shapes
  std::size_t new_trials = 0;
};

}  // namespace redux::tuner
