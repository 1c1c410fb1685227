// Tunes one problem at a rising run of sizes, each race starting from the last one's leaders.
// It works in short steps, so that one sweep's kernels compile while another has the GPU.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "tuner/search/context.hpp"
#include "tuner/search/race.hpp"

namespace redux::tuner {

class SizeSweep {
 public:
  SizeSweep(const RunContext& context, std::deque<Problem> problems);

  std::size_t problems_left() const { return problems_.size(); }
  // Whether step() would not have to wait for a compile.
  bool is_ready() const;
  // A race that has gone on for longer than `allowance` goes straight to its final.
  void step(std::optional<Seconds> allowance);
  void give_up(const std::string& reason);

 private:
  struct Pick {
    Problem problem;
    Entry entry;
    bool is_news = false;  // to the database
  };

  void start_race();
  void plan_round();
  void run_round();
  void record(const Trials& trials);
  void pick_winners();
  std::optional<Round> round_of_twins() const;
  void store_winners();
  Trials finalists_for(const Problem& problem, const Entry* stored) const;
  std::optional<Pick> pick_for(const Problem& problem) const;
  Result result() const;
  void finish(Result result);
  const FutureCubin& request(const Config& config) const;

  const RunContext& context_;
  std::deque<Problem> problems_;  // the first is the current one
  std::vector<Config> seeds_;
  std::vector<FutureCubin> awaited_;

  std::optional<Race> race_;
  std::optional<Round> round_;  // empty while the winners' cubins compile
  std::vector<Pick> picks_;
  Clock::time_point started_;
  std::size_t known_trials_ = 0;
};

}  // namespace redux::tuner
