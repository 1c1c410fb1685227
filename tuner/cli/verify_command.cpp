// `redux-tune verify`: checks and times a file's winners and predictors on a GPU.
#include <fmt/ranges.h>

#include <algorithm>

#include "db/shell.hpp"
#include "runtime/src/library/advice.hpp"
#include "runtime/src/problem/arch.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/files.hpp"
#include "tuner/cli/filter.hpp"
#include "tuner/deploy/inspection.hpp"
#include "tuner/process/interrupt.hpp"
#include "tuner/report/figures.hpp"
#include "tuner/report/json.hpp"
#include "tuner/report/progress.hpp"
#include "tuner/report/text_table.hpp"
#include "tuner/search/tune.hpp"

namespace redux::tuner {
namespace {

using Inspections = std::vector<Inspection>;

// Those of this model; failing that, those of the nearest architecture whose cubins run on it.
std::vector<db::Winner> winners_for(const Device& model, std::vector<db::Winner> winners) {
  std::erase_if(winners,
                [&](const db::Winner& winner) { return !runs_on(winner.device.arch, model.arch); });
  if (winners.empty()) return winners;
  const auto nearness = [&](const db::Winner& winner) {
    return std::pair(winner.device.arch, winner.device == model);
  };
  const auto nearest = nearness(std::ranges::max(winners, {}, nearness));
  std::erase_if(winners, [&](const db::Winner& winner) { return nearness(winner) != nearest; });
  return winners;
}

// The gravest that applies.
std::string status_of(const Inspection& finding) {
  if (finding.fault) return "failed";
  if (finding.skipped) return "skipped";
  if (finding.is_slower) return "slower";
  return finding.changes.empty() ? "ok" : "stale";
}

std::string detail_of(const Inspection& finding) {
  if (finding.fault || finding.skipped) return finding.fault ? *finding.fault : *finding.skipped;
  if (finding.changes.empty()) return "";
  return fmt::format("changed: {}", fmt::join(finding.changes, ", "));
}

std::size_t count_of(const Inspections& findings, const std::string& status) {
  return std::ranges::count(findings, status, status_of);
}

void print_findings_as_json(const Gpu& gpu, const Inspections& findings) {
  Json winners = Json::array();
  for (const Inspection& finding : findings) {
    winners.emplace_back(as_json(finding.winner.problem))
        .update({{"config", as_json(finding.config)},
                 {"status", status_of(finding)},
                 {"detail", detail_of(finding)},
                 {"changed", finding.changes},
                 {"recorded_us", as_json(time_of(finding.winner.timing))},
                 {"time_us", as_json(time_of(finding.timing))},
                 {"disturbed", finding.timing && finding.timing->disturbed}});
  }
  print_json({{"device", as_json(gpu.model)}, {"gpu", gpu.ordinal}, {"winners", winners}});
}

void print_findings_as_table(const Gpu& gpu, const Inspections& findings) {
  TextTable table({"<problem", "<winner", "recorded us", "us", "<status", "<"});
  for (const Inspection& finding : findings) {
    table.add({describe(finding.problem), describe(finding.config),
               timing_cell(finding.winner.timing), timing_cell(finding.timing), status_of(finding),
               detail_of(finding)});
  }
  fmt::print("{}\nOf {} winners on the {}", table.text(), findings.size(),
             printable(gpu.model.name));
  for (const char* status : {"ok", "stale", "slower", "skipped", "failed"}) {
    if (const std::size_t count = count_of(findings, status)) fmt::print(", {} {}", count, status);
  }
  fmt::print(".\n");
}

}  // namespace

ExitStatus verify_command(const Flags& flags) {
  const std::string& file = flags.files.front();
  const Filter filter = Filter::of_problems(flags);
  const Seconds timeout = chosen_timeout(flags);
  db::Table table = read_table(file);
  defer_interrupts();
  const Gpu& gpu = chosen_gpu(flags);
  check_toolchain(gpu);

  std::vector<db::Winner> winners = filter.pick(table.winners);
  for (const db::Predictor& predictor : filter.pick(table.predictors))
    std::ranges::copy(sample_choices(series_of(file, predictor).value(), gpu),
                      std::back_inserter(winners));
  winners = winners_for(gpu.model, std::move(winners));
  Catalog catalog;
  add_to_catalog(catalog, file, std::move(table));
  if (winners.empty()) {
    fail(REDUX_ERROR_BAD_TABLE,
         "{}: has no such winners for the {} (sm_{}); `redux-tune show --db {}` lists them", file,
         gpu.model.name, gpu.model.arch, db::shell_word(file));
  }

  Inspections findings;
  {
    Progress progress(winners.size(), double(winners.size()));
    Inspector inspector(gpu, catalog, timeout, [&] {
      check_interrupt();
      progress.tick();
    });
    for (const db::Winner& winner : winners) {
      const Inspection& finding = findings.emplace_back(inspector.inspect(winner));
      progress.advance(1, describe(finding.problem) + ": " + status_of(finding));
    }
  }
  (flags.json ? print_findings_as_json : print_findings_as_table)(gpu, findings);

  if (const std::size_t count = count_of(findings, "failed")) {
    fail(REDUX_ERROR_BAD_TABLE,
         "{}: {} winners failed; do not deploy it, and tune those again with --retime", file,
         count);
  }
  if (count_of(findings, "skipped") == findings.size()) {
    fail(REDUX_ERROR_OUT_OF_MEMORY, "{}: no winner could be run: {}", file,
         *findings.front().skipped);
  }
  // The winners were checked with kernels compiled here, which a deployed table would not have.
  if (!catalog.foreign_cubins().empty() && is_table(file))
    throw Error(REDUX_ERROR_BAD_TABLE, advice_to_refresh(file));
  return done;
}

}  // namespace redux::tuner
