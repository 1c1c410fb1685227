// Measures the ladder at a size: finds each step's best block size, then times the steps and the
// tuned winner together.
#pragma once

#include <functional>

#include "runtime/src/cuda/gpu.hpp"
#include "runtime/src/select/lookup.hpp"
#include "tuner/measure/supervisor.hpp"

namespace redux::tuner::ladder {

// What the steps are measured on, and a ladder is filed under.
Problem problem_at(std::uint64_t size, Op op = REDUX_OP_SUM);

class Climber {
 public:
  // `tick` is called often, and may end the climb by throwing.
  Climber(const Gpu& gpu, Seconds timeout, std::function<void()> tick);

  // A line for each step, and then one for `tuned`. A step fails if any of its block sizes does.
  db::Ladder climb(std::uint64_t size, const Choice& tuned);

 private:
  // Fills in the line's block size, or else why it has none.
  void screen(std::size_t step, std::uint64_t size, db::LadderStep& line);
  // Times those of `lines` that have this problem's operator and are still standing.
  void time(const Problem& problem, const Config& tuned, std::vector<db::LadderStep>& lines);

  const Gpu& gpu_;
  Supervisor supervisor_;
};

}  // namespace redux::tuner::ladder
