// `redux-tune`, with no command: tunes.
#include <algorithm>

#include "runtime/src/system/drafts.hpp"
#include "runtime/src/system/environment.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/process/interrupt.hpp"
#include "tuner/report/figures.hpp"
#include "tuner/report/progress.hpp"
#include "tuner/report/summary.hpp"
#include "tuner/search/fleet.hpp"
#include "tuner/search/tune.hpp"

namespace redux::tuner {
namespace {

// One race finds the winners of both modes, so a workload that has both needs only one.
std::vector<Problem> distinct_races(const std::vector<Problem>& sorted) {
  std::vector<Problem> races;
  std::ranges::copy_if(sorted, std::back_inserter(races), [&](const Problem& problem) {
    return problem.mode != REDUX_MODE_FAST ||
           !std::ranges::binary_search(sorted, problem.in_mode(REDUX_MODE_REPEATABLE));
  });
  return races;
}

Job make_job(const Flags& flags, const std::vector<Problem>& problems) {
  std::vector<Problem> families;
  for (const Problem& problem : problems) {
    if (families.empty() || families.back() != problem.family()) {
      families.push_back(problem.family());
    }
  }
  Job job = chosen_job(flags);
  job.space = chosen_space(flags, families);
  return job;
}

std::string progress_line(const Result& result) {
  if (result.status != Result::Status::tuned)
    return describe(result.problem) + ": " + result.reason;
  return fmt::format("{}: {} us", describe(result.problem), time_cell(result.timing.time_us));
}

std::vector<Result> run_job(const Job& job, const std::vector<Assignment>& assignments) {
  std::size_t steps = 0;
  double work = 0;
  for (const Assignment& assignment : assignments) {
    steps += assignment.problems.size();
    for (const Problem& problem : assignment.problems) work += work_of(problem);
  }
  Progress progress(steps, work, job.budget);

  std::vector<Result> results;
  const auto finished = [&](const Result& result) {
    results.push_back(result);
    progress.advance(work_of(result.problem), progress_line(result));
  };
  run_fleet(tune, job, assignments,
            {finished,
             {},
             [&](const std::string& line) { progress.note(line); },
             [&] { progress.tick(); }});
  std::ranges::sort(results, {}, [](const Result& result) {
    return std::tie(result.gpu->model, result.problem);
  });
  return results;
}

}  // namespace

ExitStatus tune_command(const Flags& flags) {
  const Clock::time_point start = Clock::now();
  const std::vector<Problem> all = distinct_races(chosen_problems(flags));
  const Job job = make_job(flags, all);
  const std::vector<Problem> problems = share_of(all, chosen_shard(flags));
  if (flags.dry_run) {
    print_problems(problems, flags.json);
    return done;
  }

  if (const auto cache = compile_cache_path()) clear_drafts_in_cache(*cache);
  defer_interrupts();
  const std::vector<Result> results = run_job(job, assign(problems, chosen_gpus(flags)));
  print_summary({job.database, Clock::now() - start, results}, flags.json);

  const auto count = [&](Result::Status status) {
    return std::ranges::count(results, status, &Result::status);
  };
  if (count(Result::Status::failed) > 0) fail(REDUX_ERROR_INTERNAL, "some problems have no winner");
  // A shard may well get only problems that must be skipped, or none.
  if (count(Result::Status::tuned) == 0 && problems.size() == all.size())
    fail(REDUX_ERROR_INTERNAL, "nothing was tuned: {}", results.front().reason);
  return done;
}

}  // namespace redux::tuner
