// The database as one tuning run sees it: for one device and toolchain, in the runtime's types.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>

#include "db/database.hpp"
#include "runtime/src/select/lookup.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

class TrialStore {
 public:
  TrialStore(const std::filesystem::path& file, Device device, db::Toolchain toolchain);

  // The fresh trials of the problem, in all modes.
  Trials trials(const Problem& problem);
  // Files each under the strictest mode that its config serves. Unless the run is to `retime`, it
  // keeps the times that another tuner has stored meanwhile, where it has none of its own.
  void add(const Problem& problem, const Trials& trials, bool retime);
  // Writes the trials that have been added.
  void commit();

  // What the runtime would have chosen when this run began.
  Choice previous_choice(const Problem& problem) const;
  // And what it would choose with only the shipped tables.
  Choice untuned_choice(const Problem& problem) const;
  // Of the predictor that would serve the problem.
  std::vector<Config> predicted_configs(const Problem& problem) const;
  // The database's own winner when this run began, or null.
  const Entry* stored_winner(const Problem& problem) const;
  // The same as it is stored, even if this release cannot run it.
  const db::Winner* stored_record(const Problem& problem) const;

  // Whether the winner and the code that it needs are stored just so.
  bool has_winner(const Problem& problem, const Entry& entry) const;
  db::Winner winner_record(const Problem& problem, const Entry& entry) const;
  // With the operator's source, if it is the user's own.
  void store(db::Table table, const Problem& problem);
  // Unless the stored one is as fresh, and was fitted to more shapes. Gives whether it did.
  bool store(const Predictor& predictor, const Problem& family);
  // Notes the families that have no winner, so that an export serves them by the built-in rule.
  void request_untuned(const std::vector<Problem>& problems);
  void drop_winner(const Problem& problem) { database_.drop(records_.at(problem)); }

 private:
  struct Addition {
    db::TrialGroup group;
    bool replaces;
  };

  db::Database database_;
  std::vector<Addition> uncommitted_;
  Device device_;
  db::Toolchain toolchain_;
  Catalog catalog_;  // the database, then the shipped tables
  Catalog shipped_;
  std::vector<db::Predictor> predictors_;
  std::map<Problem, db::Winner> records_;
  std::set<Problem> served_;  // the families that an export would have kernels for
};

}  // namespace redux::tuner
