// The survey of one family: scout with every kernel of the shortlist, time the portfolio on more
// shapes, fit a predictor, and judge that on shapes that it has not seen.
//
// Like a race, it asks the GPU only for the trials that the database lacks, and so resumes.
#pragma once

#include <future>
#include <vector>

#include "tuner/search/context.hpp"
#include "tuner/survey/fit.hpp"

namespace redux::tuner {

class Study {
 public:
  // Its kernels start to compile.
  Study(const RunContext& context, const Problem& family);

  const Problem& family() const { return result_.family; }

  // Takes fewer shapes if it would take much longer than `allowance`. The fit goes on in the
  // background.
  void measure(Seconds allowance);
  // Stores the predictor, if there is one.
  Surveyed conclude();
  Surveyed give_up(std::string reason);

 private:
  Trials trials_of(const Problem& problem, const std::vector<Config>& configs, Phase phase);
  void run_round(const Problem& problem, Round round, Trials& trials);
  std::optional<TimedShape> screen(const Problem& problem, const std::vector<Config>& configs);
  void check_kernels(const Predictor& predictor);
  void judge(Predictor& predictor);
  const FutureCubin& request(const Config& config) const;

  const RunContext& context_;
  std::vector<Config> shortlist_;  // less the kernels that have failed
  std::vector<TimedShape> unseen_;
  std::future<Predictor> fit_;
  Surveyed result_;
};

}  // namespace redux::tuner
