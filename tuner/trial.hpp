// The words that the search and the worker share: rounds, trials and their outcomes.
#pragma once

#include <chrono>
#include <map>
#include <vector>

#include "db/records.hpp"
#include "runtime/src/strategies/strategy.hpp"

namespace redux::tuner {

// The tuner speaks the runtime's language throughout. Where redux.hpp has the same name, too.
using namespace core;
using core::Dtype, core::Error, core::InputState, core::Mode, core::Op, core::Problem, core::Shape;
using db::Timing;
using db::Trial;
using Trials = std::map<Config, Trial>;
using Seconds = std::chrono::duration<double>;
using Clock = std::chrono::steady_clock;

// Stored with each trial. Rename it when a change to timing makes old times unfit to compare.
inline constexpr const char* timing_method = "after-kernel";

namespace outcome {
inline constexpr const char* ok = "ok";
inline constexpr const char* not_compiled = "not_compiled";
inline constexpr const char* wrong = "wrong";
inline constexpr const char* crashed = "crashed";
inline constexpr const char* hung = "hung";
inline constexpr const char* impossible = "impossible";
inline constexpr const char* skipped = "skipped";  // only of a step of the ladder
}  // namespace outcome

inline bool is_ok(const Trial& trial) { return trial.outcome == outcome::ok; }

// Where both passed, `kept` holds on to any time that the fresh trial does not supersede.
inline const Trial& merge_into(Trial& kept, const Trial& fresh) {
  if (!is_ok(kept) || !is_ok(fresh)) return kept = fresh;
  if (supersedes(fresh.screen, kept.screen)) kept.screen = fresh.screen;
  if (supersedes(fresh.final, kept.final)) {
    kept.final = fresh.final;
    kept.chained_us = fresh.chained_us;
  }
  return kept;
}

inline std::string rejection(const Problem& problem, const Config& config, const Trial& failed) {
  return fmt::format("{}: rejected {}: {}", describe(problem), describe(config), failed.detail);
}

// A screen checks and times lightly. A final checks thoroughly and times with care.
enum class Phase { screen, final };

// A step of the ladder at one block size.
struct Rung {
  std::size_t step;  // its place in ladder::steps
  unsigned block_size;
};

struct Round {
  Phase phase = Phase::screen;
  int samples = 0;
  std::vector<Config> candidates;
  std::vector<Rung> rungs;  // they take their turns after the candidates
};

}  // namespace redux::tuner
