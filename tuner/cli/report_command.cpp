// `redux-tune report`: writes what the tuner found as one HTML page.
#include "db/shell.hpp"
#include "runtime/src/library/sources.hpp"
#include "runtime/src/system/files.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/files.hpp"
#include "tuner/cli/filter.hpp"
#include "tuner/process/interrupt.hpp"
#include "tuner/report/page.hpp"
#include "tuner/report/page_data.hpp"

namespace redux::tuner {
namespace {

db::Contents shipped_contents() {
  Catalog catalog;
  add_shipped(catalog);
  db::Contents contents;
  for (const Series& series : catalog.series()) {
    for (const auto& [shape, config, timing, pinned] : series.entries) {
      contents.table.winners.push_back({series.device,
                                        to_record(series.problem.at(shape)),
                                        to_json(config),
                                        {},
                                        timing,
                                        pinned});
    }
  }
  return contents;
}

db::Contents contents_to_report(const Flags& flags, const std::filesystem::path& file) {
  if (flags.shipped) return shipped_contents();
  std::error_code ignored;
  // Until the first tuning, there is no default database.
  if (!flags.db && !std::filesystem::exists(file, ignored)) return {};
  return db::unite({read_contents(file)}, this_release());
}

std::string why_nothing_is_found(const Flags& flags, const db::Contents& contents) {
  const std::string source = flags.shipped ? " --shipped"
                             : flags.db    ? " --db " + db::shell_word(*flags.db)
                                           : "";
  const std::string advice = fmt::format("`redux-tune show{}` lists what it has", source);
  if (contents.table.winners.empty() && contents.ladders.empty()) {
    if (!contents.table.predictors.empty())
      return "has predictors but no winners, and a report shows winners; " + advice;
    if (contents.trials.empty())
      return "has no winners or trials; `redux-tune --device 0` tunes some";
  }
  return "has no such winners or trials; " + advice;
}

void print_report_receipt(const Flags& flags, const Findings& findings, std::size_t bytes) {
  std::size_t winners = 0;
  std::size_t trials = 0;
  for (const Finding& finding : findings.list) {
    for (const auto& [mode, winner] : finding.winners) winners += winner ? 1 : 0;
    trials += finding.trials.size();
  }
  const std::size_t ladders = findings.ladders.size();
  if (flags.json) {
    return print_json({{"file", *flags.output},
                       {"bytes", bytes},
                       {"winner_count", winners},
                       {"trial_count", trials},
                       {"ladder_count", ladders}});
  }
  fmt::print("Wrote a report of {} winners and {} trials{} to {}\n", winners, trials,
             ladders > 0 ? fmt::format(", with the ladder at {} sizes,", ladders) : "",
             *flags.output);
}

}  // namespace

ExitStatus report_command(const Flags& flags) {
  defer_interrupts();
  const std::string& output = flags.output.value();
  if (form_of(output) != ".html" && form_of(output) != ".htm") {
    refuse("-o {}: a report is a web page; end its name with .html", output);
  }
  refuse_output_over_input(flags);
  const Filter filter(flags);
  const std::filesystem::path file = flags.shipped ? "redux" : database_path(flags);
  const db::Contents contents = contents_to_report(flags, file);
  const Findings findings = gather_findings(
      contents, this_release(),
      [&](const Device& device, const Problem& problem) { return filter.passes(device, problem); });
  if (findings.unknown > 0) {
    fmt::print(stderr, "{}: left out {} records that this release cannot read.\n", file.string(),
               findings.unknown);
  }
  if (findings.list.empty() && findings.ladders.empty())
    fail(REDUX_ERROR_BAD_TABLE, "{}: {}", file.string(), why_nothing_is_found(flags, contents));

  // A report is passed around, so it does not tell the file's folder.
  const std::string source = flags.shipped ? "the shipped winners" : file.filename().string();
  const std::string html = page_html(page_data(source, findings));
  check_interrupt();
  replace_file(output, html, Durability::stays_whole);
  print_report_receipt(flags, findings, html.size());
  return done;
}

}  // namespace redux::tuner
