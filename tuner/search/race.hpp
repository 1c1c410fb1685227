// The search for one problem: screen an opening, step around the leaders, then time the finalists
// afresh. It only decides what to measure, so it needs no GPU.
//
// Its path depends on nothing but its arguments and the trials. Given the trials of an earlier run,
// it walks the same path and asks only for what is missing: that is how tuning resumes.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "tuner/search/space.hpp"

namespace redux::tuner {

struct Field {
  std::vector<Config> seeds;       // tried first, where the space has them
  std::vector<Config> extras;      // tried even if the space lacks them
  std::vector<Config> references;  // timed in the final whatever their speed, to compare with
  Trials known;
};

class Race {
 public:
  // The problem's mode must be the one that admits the most configs.
  Race(const Problem& problem, const Gpu& gpu, const Space& space, Effort effort, Field field);

  // What to measure next; empty when the race is over.
  std::optional<Round> next();
  // Returns the trial as it now stands, which may keep times from before.
  const Trial& record(const Config& config, const Trial& trial);

  // Skips what is left of the screening, once there is somebody to send to the final.
  void hurry() { is_hurried_ = true; }

  const Trials& trials() const { return trials_; }
  // The finalists that passed, references among them.
  Trials results() const;
  bool is_entered(const Config& config) const { return entered_.contains(config); }
  // Whether it has neither failed, nor been timed in that phase.
  bool lacks(const Config& config, Phase phase) const;
  // The best at screening, and the best of each strategy: a good start for the next size.
  std::vector<Config> leaders() const;

 private:
  void enter(const Config& config);
  bool refine();
  std::vector<Config> standings() const;
  std::vector<Config> finalists() const;
  bool is_repeatable(const Config& config) const;

  Problem problem_;
  const Gpu& gpu_;
  const Space& space_;
  const EffortInfo& effort_;
  std::vector<Config> references_;
  Trials trials_;
  std::vector<Config> entrants_;  // in order of entry
  std::set<Config> entered_;
  int refinements_left_;
  bool is_hurried_ = false;
};

}  // namespace redux::tuner
