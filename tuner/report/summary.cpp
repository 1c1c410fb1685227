#include "tuner/report/summary.hpp"

#include <algorithm>
#include <array>
#include <map>

#include "tuner/report/figures.hpp"
#include "tuner/report/json.hpp"
#include "tuner/report/text_table.hpp"

namespace redux::tuner {
namespace {

constexpr std::array status_names = {"tuned", "skipped", "failed"};

const char* status_name(const Result& result) {
  return status_names.at(std::size_t(result.status));
}

std::optional<double> gain_over(std::optional<double> other_us, const Result& result) {
  return other_us ? std::optional(*other_us / result.timing.time_us) : std::nullopt;
}

Json result_json(const Result& result) {
  const Device& device = result.gpu->model;
  Json json = as_json(to_record(result.problem));
  json.update({{"device", as_json(device)},
               {"gpu", result.gpu->ordinal},
               {"status", status_name(result)},
               {"trial_count", result.trials},
               {"new_trial_count", result.new_trials},
               {"failed_trial_count", result.failed_trials}});
  if (result.status != Result::Status::tuned) {
    json["reason"] = result.reason;
    return json;
  }
  const double time_us = result.timing.time_us;
  json.update({{"config", as_json(result.winner)},
               {"kept", result.is_kept},
               {"pinned", result.is_pinned},
               {"time_us", time_us},
               {"noise_us", result.timing.noise_us},
               {"disturbed", result.timing.disturbed},
               {"gbs", bandwidth_gbs(result.problem, time_us)},
               {"share_of_peak", as_json(share_of_peak(result.problem, time_us, device))},
               {"gain_over_rule", as_json(gain_over(result.rule_us, result))},
               {"gain_over_untuned", as_json(gain_over(result.untuned_us, result))},
               {"untuned_us", as_json(result.untuned_us)},
               {"rule_us", as_json(result.rule_us)},
               {"previous_us", as_json(result.previous_us)},
               {"fastest_us", as_json(result.fastest_us)},
               {"atomic_us", as_json(result.atomic_us)},
               {"multipass_us", as_json(result.multipass_us)}});
  return json;
}

std::vector<std::string> problem_cells(const Problem& problem) {
  return {std::string(info(problem.op).name), dtype_label(problem), shape_label(problem.shape),
          std::string(info(problem.mode).name), std::string(info(problem.input).name)};
}

std::vector<std::string> result_row(const Result& result) {
  const Device& device = result.gpu->model;
  const Problem& problem = result.problem;
  std::vector<std::string> row = problem_cells(problem);
  if (result.status != Result::Status::tuned) {
    row.push_back(fmt::format("{}: {}", status_name(result), result.reason));
    return row;
  }
  const double time_us = result.timing.time_us;
  row.insert(row.end(),
             {winner_cell(result.winner, result.is_pinned), timing_cell(result.timing),
              bandwidth_cell(problem, time_us), share_cell(share_of_peak(problem, time_us, device)),
              ratio_cell(gain_over(result.untuned_us, result)),
              ratio_cell(gain_over(result.rule_us, result)), time_cell(result.atomic_us),
              time_cell(result.multipass_us)});
  return row;
}

void print_tables(const Summary& summary) {
  const TextTable empty({"<op", "<dtype", "size", "<mode", "<input", "<winner", "us", "GB/s",
                         "of peak", "vs untuned", "vs rule", "atomic us", "multipass us"});
  std::map<Device, TextTable> tables;
  std::size_t tuned = 0;
  std::size_t new_trials = 0;
  bool is_disturbed = false;
  for (const Result& result : summary.results) {
    tables.try_emplace(result.gpu->model, empty).first->second.add(result_row(result));
    tuned += result.status == Result::Status::tuned ? 1 : 0;
    new_trials += result.new_trials;
    is_disturbed |= result.timing.disturbed;
  }
  for (const auto& [model, table] : tables)
    fmt::print("{}\n{}\n", model_heading(model), table.text());
  if (is_disturbed)
    fmt::print("* The GPU was busy or throttled. The same command times these again.\n");
  fmt::print("Tuned {} of {} problems in {:.1f} s, with {} new trials.\n", tuned,
             summary.results.size(), summary.elapsed.count(), new_trials);
  fmt::print("The winners are in {}\n", summary.database.string());
}

}  // namespace

void print_summary(const Summary& summary, bool as_json) {
  if (!as_json) return print_tables(summary);
  print_json({{"database", summary.database.string()}, {"seconds", summary.elapsed.count()}},
             "results", [&](const AddItem& add) {
               for (const Result& result : summary.results) add(result_json(result));
             });
}

void print_problems(const std::vector<Problem>& problems, bool as_json) {
  if (as_json) {
    return print_json({}, "problems", [&](const AddItem& add) {
      for (const Problem& problem : problems) add(tuner::as_json(to_record(problem)));
    });
  }
  TextTable table({"<op", "<dtype", "size", "<mode", "<input"});
  for (const Problem& problem : problems) table.add(problem_cells(problem));
  fmt::print("{}", table.text());
}

}  // namespace redux::tuner
