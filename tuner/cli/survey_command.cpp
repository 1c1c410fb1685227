// `redux-tune --survey`: fits predictors.
#include <algorithm>

#include "runtime/src/system/drafts.hpp"
#include "runtime/src/system/environment.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/filter.hpp"
#include "tuner/process/interrupt.hpp"
#include "tuner/report/predictors.hpp"
#include "tuner/report/progress.hpp"
#include "tuner/search/fleet.hpp"
#include "tuner/survey/shapes.hpp"
#include "tuner/survey/survey.hpp"

namespace redux::tuner {
namespace {

std::vector<Problem> families_to_survey(Flags flags) {
  if (!narrows(flags.layouts)) flags.layouts = "flat,rows,columns,segments";
  const std::vector<Layout> wanted = chosen_layouts(flags, "");
  for (const Layout layout : wanted) {
    if (layout > Layout::segments)
      refuse("--layouts {}: a survey takes flat, rows, columns and segments", info(layout).name);
  }
  if (!flags.ops && !flags.dtypes) {
    std::vector<Problem> families = usual_families();
    std::erase_if(families, [&](const Problem& family) {
      return std::ranges::count(wanted, family.shape.layout) == 0;
    });
    return families;
  }
  return chosen_families(flags);
}

std::vector<Surveyed> run_survey(const Job& job, const std::vector<Assignment>& assignments) {
  std::size_t steps = 0;
  double work = 0;
  for (const Assignment& assignment : assignments) {
    steps += assignment.problems.size();
    for (const Problem& family : assignment.problems) work += work_of(family);
  }
  Progress progress(steps, work, job.budget);

  std::vector<Surveyed> results;
  const auto surveyed = [&](const Surveyed& result) {
    results.push_back(result);
    progress.advance(work_of(result.family), progress_line(result));
  };
  run_fleet(survey, job, assignments,
            {{},
             surveyed,
             [&](const std::string& line) { progress.note(line); },
             [&] { progress.tick(); }});
  std::ranges::sort(results, {}, [](const Surveyed& result) {
    return std::tie(result.gpu->model, result.family);
  });
  return results;
}

}  // namespace

ExitStatus survey_command(const Flags& flags) {
  const Clock::time_point start = Clock::now();
  const std::vector<Problem> all = families_to_survey(flags);
  Job job = chosen_job(flags);
  // The rest of the five minutes is for the last round, and for ending.
  if (!job.budget) job.budget = Seconds(295);
  const std::vector<Problem> families = share_of(all, chosen_shard(flags));
  if (flags.dry_run) {
    print_families(families, flags.json);
    return done;
  }

  if (const auto cache = compile_cache_path()) clear_drafts_in_cache(*cache);
  defer_interrupts();
  const std::vector<Surveyed> results = run_survey(job, assign(families, chosen_gpus(flags)));
  print_survey({job.database, Clock::now() - start, results}, flags.json);

  if (std::ranges::any_of(results, &Surveyed::has_failed))
    fail(REDUX_ERROR_INTERNAL, "some families have no predictor");
  // A shard may well get no families.
  if (!results.empty() &&
      std::ranges::none_of(results, [](const Surveyed& one) { return one.predictor.has_value(); }))
    fail(REDUX_ERROR_INTERNAL, "nothing was fitted: {}", results.front().reason);
  return done;
}

}  // namespace redux::tuner
