#include "tuner/ladder/climb.hpp"

#include <algorithm>
#include <filesystem>

#include "runtime/src/jit/compiler.hpp"
#include "tuner/ladder/steps.hpp"
#include "tuner/search/effort.hpp"
#include "tuner/search/tune.hpp"

namespace redux::tuner::ladder {
namespace {

// Beyond this many on one address, a step would take longer to measure than all the others.
constexpr std::uint64_t most_atomics = std::uint64_t{1} << 27;

bool is_standing(const db::LadderStep& line) { return line.outcome == outcome::ok; }

void strike(db::LadderStep& line, const std::string& outcome, const std::string& why) {
  line.outcome = outcome;
  line.detail = why;
}

// A database is passed around, so it does not tell the source's folder.
db::LadderStep tuned_line(const Choice& choice) {
  std::string origin = fmt::format("{}; {}", describe(choice.config), reason(choice));
  if (choice.series) {
    origin +=
        fmt::format(" ({})", std::filesystem::path(choice.series->source).filename().string());
  }
  return {"", "tuned", outcome::ok, origin, choice.config.block_size};
}

}  // namespace

Problem problem_at(std::uint64_t size, Op op) {
  return resolve(
      {op, REDUX_DTYPE_F32, REDUX_DTYPE_AUTO, REDUX_MODE_REPEATABLE, REDUX_INPUT_COLD, size});
}

Climber::Climber(const Gpu& gpu, Seconds timeout, std::function<void()> tick)
    : gpu_(gpu), supervisor_(gpu.ordinal, timeout, std::move(tick)) {}

db::Ladder Climber::climb(std::uint64_t size, const Choice& tuned) {
  std::vector<db::LadderStep> lines;
  for (const Step& step : steps) {
    lines.push_back({std::string(step.label), std::string(step.name), outcome::ok});
    screen(lines.size() - 1, size, lines.back());
  }
  lines.push_back(tuned_line(tuned));
  for (const Op op : {REDUX_OP_SUM, REDUX_OP_MAX}) time(problem_at(size, op), tuned.config, lines);
  return {gpu_.model, to_record(problem_at(size)), present_toolchain(gpu_), lines};
}

void Climber::screen(std::size_t step, std::uint64_t size, db::LadderStep& line) {
  Round round{Phase::screen, effort_info(Effort::normal).screen_samples};
  for (const unsigned block_size : block_sizes) {
    const Rung rung{step, block_size};
    if (atomic_count(rung, size) <= most_atomics) round.rungs.push_back(rung);
  }
  if (round.rungs.empty()) {
    return strike(line, outcome::skipped, "over 2^27 atomics on one address would take too long");
  }
  try {
    const auto trials = supervisor_.run(problem_at(size, steps.at(step).op), round, {});
    // A failure comes first, as it has no time.
    const auto& [place, trial] = *std::ranges::min_element(
        trials, {}, [](const auto& tried) { return tried.second.screen; });
    line.block_size = static_cast<int>(round.rungs.at(place).block_size);
    if (!is_ok(trial)) strike(line, trial.outcome, trial.detail);
  } catch (const NoRoom& error) {
    strike(line, outcome::skipped, error.what());
  }
}

void Climber::time(const Problem& problem, const Config& tuned,
                   std::vector<db::LadderStep>& lines) {
  Round round{Phase::final, effort_info(Effort::normal).final_samples};
  std::vector<db::LadderStep*> entrants;
  db::Cubin cubin;
  if (problem.op == REDUX_OP_SUM && is_standing(lines.back())) {
    cubin = compile_kernel(problem, tuned, gpu_.model.arch);
    round.candidates.push_back(tuned);
    entrants.push_back(&lines.back());
  }
  for (std::size_t step = 0; step < steps.size(); ++step) {
    if (steps.at(step).op != problem.op || !is_standing(lines[step])) continue;
    round.rungs.push_back({step, static_cast<unsigned>(lines[step].block_size)});
    entrants.push_back(&lines[step]);
  }
  if (entrants.empty()) return;

  try {
    const auto trials =
        supervisor_.run(problem, round, [&](const Config&) -> const db::Cubin& { return cubin; });
    for (const auto& [place, trial] : trials) {
      entrants.at(place)->timing = trial.final;
      if (!is_ok(trial)) strike(*entrants.at(place), trial.outcome, trial.detail);
    }
    // One of them killed the worker, so the rest go again.
    if (trials.size() < entrants.size()) time(problem, tuned, lines);
  } catch (const NoRoom& error) {
    for (db::LadderStep* line : entrants) strike(*line, outcome::skipped, error.what());
  }
}

}  // namespace redux::tuner::ladder
