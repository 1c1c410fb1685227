// The parent's side of the worker: starts it, watches it, and replaces it when a candidate kills
// it.
#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

#include "tuner/trial.hpp"

namespace redux::tuner {

// The problem does not fit in the GPU's memory.
struct NoRoom : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Supervisor {
 public:
  using CubinOf = std::function<const db::Cubin&(const Config&)>;

  // A candidate that keeps the GPU for longer than `timeout` counts as hung.
  // `while_waiting` is called often during a round, and may end it by throwing.
  Supervisor(int ordinal, Seconds timeout, std::function<void()> while_waiting);
  ~Supervisor();

  // Starts the worker now, if it is not running, so that it is ready by the first round.
  void warm_up();

  // The trials of the round's candidates. If one of them kills the worker, then only that one's.
  // Throws where the machine is at fault.
  Trials measure(const Problem& problem, const Round& round, const CubinOf& cubin_of);
  // The same for its candidates and then its rungs, by their places in that order.
  std::map<std::size_t, Trial> run(const Problem& problem, const Round& round,
                                   const CubinOf& cubin_of);

 private:
  class Process;

  int ordinal_;
  Seconds timeout_;
  std::function<void()> while_waiting_;
  std::unique_ptr<Process> worker_;
};

}  // namespace redux::tuner
