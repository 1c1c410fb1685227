// `redux-tune`, with no command: tunes.
#include <algorithm>

#include "tuner/cli/commands.hpp"
#include "tuner/cli/sizes.hpp"
#include "tuner/cli/values.hpp"
#include "tuner/interrupt.hpp"
#include "tuner/report/figures.hpp"
#include "tuner/report/progress.hpp"
#include "tuner/report/summary.hpp"
#include "tuner/search/tune.hpp"

namespace redux::tuner {
namespace {

Job make_job(const Flags& flags) {
  const std::vector<Problem> families = chosen_families(flags);
  const auto sizes = parse_flag("--sizes", flags.sizes.value_or("1e3..1e9"), parse_sizes);
  Job job{.database = database_path(flags),
          .effort = chosen_effort(flags),
          .space = chosen_space(flags, families),
          .retime = flags.retime};
  for (const Problem& family : families) {
    for (const std::uint64_t size : sizes) job.problems.push_back(family.at_size(size));
  }
  const auto count = [](std::string_view text) { return parse_integer(text, 0, 1'000'000); };
  if (flags.budget) job.budget = parse_flag("--budget", *flags.budget, parse_duration);
  if (flags.timeout) job.timeout = parse_flag("--timeout", *flags.timeout, parse_duration);
  if (flags.random) job.random = parse_flag("--random", *flags.random, count);
  if (flags.seed) job.seed = parse_flag("--seed", *flags.seed, count);
  return job;
}

// A race takes a fixed time, and about twice that again for each millisecond that a call takes.
double work_of(const Problem& problem, const Device& device) {
  const double memory_bytes = device.memory_gib * double(1 << 30);
  if (double(problem.bytes()) > memory_bytes) return 1;
  const double read_ms = 1e-6 * double(problem.bytes()) / std::max(device.peak_gbs, 100.0);
  return 1 + 2 * read_ms;
}

std::string progress_line(const Result& result) {
  if (result.status != Result::Status::tuned)
    return describe(result.problem) + ": " + result.reason;
  return fmt::format("{}: {} us", describe(result.problem), time_cell(result.timing.time_us));
}

std::vector<Result> run_job(const Job& job, const Gpu& gpu) {
  double work = 0;
  for (const Problem& problem : job.problems) work += work_of(problem, gpu.model);
  Progress progress(job.problems.size(), work, job.budget);

  std::vector<Result> results;
  const auto finished = [&](const Result& result) {
    results.push_back(result);
    progress.advance(work_of(result.problem, gpu.model), progress_line(result));
  };
  tune(job, gpu,
       {finished, [&](const std::string& line) { progress.note(line); }, [&] { progress.tick(); }});
  std::ranges::sort(results, {}, &Result::problem);
  return results;
}

}  // namespace

ExitStatus tune_command(const Flags& flags) {
  const Clock::time_point start = Clock::now();
  const Job job = make_job(flags);
  defer_interrupts();
  const Gpu& gpu = chosen_gpu(flags);
  const std::vector<Result> results = run_job(job, gpu);
  print_summary({gpu.model, job.database, Clock::now() - start, results}, flags.json);

  const auto count = [&](Result::Status status) {
    return std::ranges::count(results, status, &Result::status);
  };
  if (count(Result::Status::failed) > 0) fail(REDUX_INTERNAL_ERROR, "some problems have no winner");
  if (count(Result::Status::tuned) == 0)
    fail(REDUX_INTERNAL_ERROR, "nothing was tuned: {}", results.front().reason);
  return done;
}

}  // namespace redux::tuner
