#include "tuner/search/tune.hpp"

#include <algorithm>
#include <list>

#include "runtime/src/cuda/module.hpp"
#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/jit/source.hpp"
#include "tuner/interrupt.hpp"
#include "tuner/search/lane.hpp"

namespace redux::tuner {
namespace {

// Enough lanes at once to keep both the GPU and the cores busy.
constexpr std::size_t most_open_lanes = 6;

// A fault here would otherwise be stored against every candidate.
void check_toolchain(const Gpu& gpu) {
  if (const auto objection = arch_objection(gpu.model.arch)) throw Error(REDUX_NO_DEVICE, *objection);
  check_driver_loads(nvrtc_version() / 1000);
}

std::list<Lane> make_lanes(const Track& track) {
  std::map<Problem, std::deque<Problem>> families;
  for (const Problem& problem : track.job.problems) families[problem.at_size(0)].push_back(problem);
  std::list<Lane> lanes;
  for (auto& [family, problems] : families) {
    std::ranges::sort(problems);
    lanes.emplace_back(track, std::move(problems));
  }
  return lanes;
}

// How long each race may screen for all to fit in the time left. Half is kept for the finals.
Seconds allowance(const std::list<Lane>& lanes, Seconds left) {
  std::size_t problems = 0;
  for (const Lane& lane : lanes) problems += lane.problems_left();
  return 0.5 * left * double(std::min(lanes.size(), most_open_lanes)) / double(problems);
}

}  // namespace

void tune(const Job& job, const Gpu& gpu, const Observer& observer) {
  const Clock::time_point start = Clock::now();
  check_toolchain(gpu);
  Ledger ledger(job.database, gpu.model,
                {templates_hash(), nvrtc_version(), driver().version, timing_method});
  CompilePool compiler;
  Supervisor supervisor(gpu.ordinal, job.timeout);
  const Track track{job, gpu, observer, ledger, compiler, supervisor};

  std::list<Lane> lanes = make_lanes(track);
  while (!lanes.empty()) {
    bool has_stepped = false;
    std::size_t open = 0;
    for (auto lane = lanes.begin(); lane != lanes.end() && open < most_open_lanes; ++open) {
      check_interrupt();
      observer.tick();
      const auto left = job.budget ? std::optional(*job.budget - (Clock::now() - start)) : std::nullopt;
      if (left && *left <= Seconds(0)) {
        lane->give_up("the budget ran out; the same command goes on from here");
      } else if (lane->is_ready()) {
        lane->step(left ? std::optional(allowance(lanes, *left)) : std::nullopt);
        has_stepped = true;
      }
      lane = lane->problems_left() == 0 ? lanes.erase(lane) : std::next(lane);
    }
    if (!has_stepped) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

}  // namespace redux::tuner
