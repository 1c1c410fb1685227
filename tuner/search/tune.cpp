#include "tuner/search/tune.hpp"

#include <algorithm>
#include <list>
#include <set>

#include "runtime/src/cuda/module.hpp"
#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/problem/cuda_version.hpp"
#include "tuner/measure/map_reference.hpp"
#include "tuner/process/interrupt.hpp"
#include "tuner/search/deadline.hpp"
#include "tuner/search/size_sweep.hpp"

namespace redux::tuner {
namespace {

// Enough sweeps at once to keep both the GPU and the cores busy.
constexpr std::size_t most_open_sweeps = 16;

// A mistake in the user's own operator or map is theirs to see, once, and no candidate's fault.
void check_operators(const std::vector<Problem>& problems, const Gpu& gpu) {
  std::set<Problem> checked;
  for (const Problem& problem : problems) {
    if (!checked.insert(problem.family()).second) continue;
    if (info(problem.op).is_custom()) compile_sequential(problem, gpu.model.arch);
    if (info(problem.op).map) compile_write_out(problem, gpu.model.arch);
  }
}

std::list<SizeSweep> make_sweeps(const RunContext& context, const std::vector<Problem>& all) {
  std::map<Problem, std::deque<Problem>> families;
  for (const Problem& problem : all) families[problem.family()].push_back(problem);
  std::list<SizeSweep> sweeps;
  for (auto& [family, problems] : families) {
    std::ranges::sort(problems);
    // A lone sweep would leave the GPU idle while its kernels compile, so few families get several.
    constexpr std::size_t fewest_sizes = 4;
    const std::size_t parts = std::max<std::size_t>(
        1, std::min(most_open_sweeps / families.size(), problems.size() / fewest_sizes));
    for (std::size_t part = 0; part < parts; ++part) {
      const auto at = [&, &all_sizes = problems](std::size_t cut) {
        return all_sizes.begin() + std::ptrdiff_t(cut * all_sizes.size() / parts);
      };
      sweeps.emplace_back(context, std::deque<Problem>(at(part), at(part + 1)));
    }
  }
  return sweeps;
}

// How long each race may screen for all to fit in the time left. Half is kept for the finals.
Seconds allowance(const std::list<SizeSweep>& sweeps, Seconds left) {
  std::size_t problems = 0;
  for (const SizeSweep& sweep : sweeps) problems += sweep.problems_left();
  return 0.5 * left * double(std::min(sweeps.size(), most_open_sweeps)) / double(problems);
}

// Gives a step to each open sweep that can take one. False if none could.
bool step_sweeps(std::list<SizeSweep>& sweeps, const Deadline& deadline) {
  bool has_stepped = false;
  std::size_t open = 0;
  for (auto sweep = sweeps.begin(); sweep != sweeps.end() && open < most_open_sweeps; ++open) {
    if (sweep->is_ready()) {
      const std::optional<Seconds> left = deadline.left();
      sweep->step(left ? std::optional(allowance(sweeps, *left)) : std::nullopt);
      has_stepped = true;
    }
    sweep = sweep->problems_left() == 0 ? sweeps.erase(sweep) : std::next(sweep);
  }
  return has_stepped;
}

}  // namespace

void check_toolchain(const Gpu& gpu) {
  if (const auto objection = arch_objection(gpu.model.arch))
    throw Error(REDUX_ERROR_NO_DEVICE, *objection);
  check_driver_loads(major_of(nvrtc_version(gpu.model.arch)));
  check_nvrtc(gpu.model.arch);
}

db::Toolchain present_toolchain(const Gpu& gpu) {
  return {templates_hash(), nvrtc_version(gpu.model.arch), driver().version, timing_method};
}

void tune(const Job& job, const std::vector<Problem>& problems, const Gpu& gpu,
          CompilePool& compiler, const Observer& observer) {
  const Deadline deadline(job.budget);
  const auto attend = [&] {
    check_interrupt();
    deadline.check();
    observer.tick();
  };
  check_toolchain(gpu);
  check_operators(problems, gpu);
  TrialStore store(job.database, gpu.model, present_toolchain(gpu));
  // Each round's trials go to disk while the GPU runs the next.
  const auto while_waiting = [&] {
    store.commit();
    attend();
  };
  Supervisor supervisor(gpu.ordinal, job.timeout, while_waiting);
  Job narrowed = job;
  if (job.keeps_to_portfolio) {
    for (const Problem& problem : problems)
      narrowed.space.keep_to(problem, store.predicted_configs(problem));
  }
  const RunContext context{narrowed, gpu, observer, store, compiler, supervisor};

  std::list<SizeSweep> sweeps = make_sweeps(context, problems);
  try {
    while (!sweeps.empty()) {
      attend();
      if (step_sweeps(sweeps, deadline)) continue;
      store.commit();
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  } catch (const OutOfTime&) {
    for (SizeSweep& sweep : sweeps) sweep.give_up(OutOfTime::reason(job.retime));
  } catch (const Interrupted&) {
    store.request_untuned(problems);
    throw;
  }
  store.commit();
  store.request_untuned(problems);
}

}  // namespace redux::tuner
