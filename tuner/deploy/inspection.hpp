// Checks and times stored winners on a GPU, with the code that their file holds.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "runtime/src/cuda/gpu.hpp"
#include "runtime/src/select/catalog.hpp"
#include "tuner/measure/supervisor.hpp"

namespace redux::tuner {

struct Inspection {
  db::Winner winner;
  Problem problem;
  Config config;

  std::optional<std::string> fault;    // it was wrong, crashed or hung
  std::optional<std::string> skipped;  // why it could not be run
  std::optional<Timing> timing;
  std::vector<std::string> changes;  // since it was measured; any makes it stale
  bool is_slower = false;
};

// A predictor's choices, as winners with no time: each kernel, at a small shape that gets it.
std::vector<db::Winner> sample_choices(const Series& series, const Gpu& gpu);

class Inspector {
 public:
  Inspector(const Gpu& gpu, const Catalog& code, Seconds timeout, std::function<void()> tick);

  // This release must be able to run the winner.
  Inspection inspect(const db::Winner& winner);

 private:
  const db::Cubin& cubin_of(const Problem& problem, const Config& config);
  void measure(Inspection& finding);

  const Gpu& gpu_;
  const Catalog& code_;
  Supervisor supervisor_;
  std::map<std::string, db::Cubin> compiled_;
};

}  // namespace redux::tuner
