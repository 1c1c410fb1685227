// `redux-tune ladder`: measures the textbook kernels beside the tuned winner, and stores the times.
#include <algorithm>

#include "db/database.hpp"
#include "db/shell.hpp"
#include "runtime/src/library/sources.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/ladder/climb.hpp"
#include "tuner/parse/sizes.hpp"
#include "tuner/parse/values.hpp"
#include "tuner/process/interrupt.hpp"
#include "tuner/report/ladder_table.hpp"
#include "tuner/report/progress.hpp"
#include "tuner/search/tune.hpp"

namespace redux::tuner {
namespace {

struct Climb {
  Problem problem;
  Choice tuned;
  db::Ladder ladder;
};

bool has_time(const db::LadderStep& step) { return step.timing.has_value(); }
bool has_failed(const db::LadderStep& step) {
  return step.outcome != outcome::ok && step.outcome != outcome::skipped;
}

// Whether a step that has a stored time was skipped.
bool would_lose_times(const db::Ladder& measured, const std::vector<db::Ladder>& stored) {
  const auto old = std::ranges::find(stored, measured.key(), &db::Ladder::key);
  return old != stored.end() && std::ranges::any_of(old->steps, [&](const db::LadderStep& then) {
           const auto now = std::ranges::find(measured.steps, then.label, &db::LadderStep::label);
           return has_time(then) && now != measured.steps.end() && now->outcome == outcome::skipped;
         });
}

std::vector<Climb> climb_all(const std::vector<std::uint64_t>& sizes, const Gpu& gpu,
                             Seconds timeout, const Catalog& catalog, db::Database& database) try {
  Progress progress(sizes.size(), double(sizes.size()));
  ladder::Climber climber(gpu, timeout, [&] {
    check_interrupt();
    progress.tick();
  });
  const std::vector<db::Ladder> stored = database.contents().ladders;
  std::vector<Climb> climbs;
  for (const std::uint64_t size : sizes) {
    const Problem problem = ladder::problem_at(size);
    const Choice tuned = Lookup(catalog, problem.family(), gpu.model).choose(problem.shape);
    const db::Ladder measured = climber.climb(size, tuned);
    if (would_lose_times(measured, stored)) {
      progress.note(describe(problem) + ": the GPU was too full, so the stored times stay");
    } else if (std::ranges::any_of(measured.steps, has_time) && !database.store(measured)) {
      progress.note(describe(problem) + ": the GPU was busy, so the stored times stay");
    }
    climbs.push_back({problem, tuned, measured});
    progress.advance(1, describe(problem));
  }
  return climbs;
} catch (const Interrupted&) {
  throw Interrupted("the sizes that were finished are stored");
}

void print_climbs(const std::vector<Climb>& climbs, const Gpu& gpu, const std::string& database,
                  bool is_json) {
  if (is_json) {
    Json list = Json::array();
    for (const auto& [problem, tuned, ladder] : climbs) {
      list.push_back(ladder_json(problem, ladder, tuned));
    }
    return print_json({{"device", as_json(gpu.model)},
                       {"gpu", gpu.ordinal},
                       {"database", database},
                       {"ladders", list}});
  }
  for (const Climb& climb : climbs) fmt::print("{}\n", ladder_text(climb.problem, climb.ladder));
  fmt::print(
      "A time has all of a call's launches, with step 0's copy and step 7's clearing. A speed-up "
      "is over step 0.\nTo chart them: redux-tune report --db {} -o report.html\n",
      db::shell_word(database));
}

}  // namespace

ExitStatus ladder_command(const Flags& flags) {
  const auto sizes = parse_flag("--sizes", flags.sizes.value_or("1e3..1e9:x10"), parse_sizes);
  const Seconds timeout = chosen_timeout(flags);
  const std::filesystem::path file = database_to_write(flags);
  defer_interrupts();
  const Gpu& gpu = chosen_gpu(flags);
  check_toolchain(gpu);
  db::Database database(file, db::Access::write, check_interrupt);
  Catalog catalog = own_catalog(flags);
  add_shipped(catalog);

  const std::vector<Climb> climbs = climb_all(sizes, gpu, timeout, catalog, database);
  print_climbs(climbs, gpu, file.string(), flags.json);

  for (const auto& [problem, tuned, ladder] : climbs) {
    const auto step = std::ranges::find_if(ladder.steps, has_failed);
    if (step == ladder.steps.end()) continue;
    fail(REDUX_ERROR_INTERNAL, "{} failed at {}: {}", step->name, shape_label(problem.shape),
         step->detail);
  }
  // The sizes rise, so the first is the likeliest to fit.
  if (const auto& steps = climbs.front().ladder.steps; std::ranges::none_of(steps, has_time)) {
    fail(REDUX_ERROR_OUT_OF_MEMORY, "nothing was measured: {}", steps.back().detail);
  }
  return done;
}

}  // namespace redux::tuner
