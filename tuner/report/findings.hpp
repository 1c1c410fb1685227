// What a file knows of each problem on each device: its winners, and the trials behind them.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "db/merge.hpp"
#include "runtime/src/select/catalog.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

// One race serves kindred modes, so they share a finding.
struct Finding {
  Device device;
  Problem problem;                               // in its strictest mode
  std::map<Mode, std::optional<Entry>> winners;  // for each mode that is wanted
  // Times compare only within a toolchain, so all these trials are from one.
  std::optional<db::Toolchain> toolchain;
  Trials trials;
  std::size_t other_trials = 0;  // from other toolchains
};

struct Findings {
  std::vector<Finding> list;  // by device, then problem
  std::vector<std::pair<Problem, db::Ladder>> ladders;
  std::size_t unknown = 0;  // records that only another release can read
};

using Wanted = std::function<bool(const Device&, const Problem&)>;

// A finding has the trials of its winner's toolchain. Without a timed winner, it has those of
// `release`, else those of the latest driver.
Findings gather_findings(const db::Contents& contents, const db::Release& release,
                         const Wanted& is_wanted);

}  // namespace redux::tuner
