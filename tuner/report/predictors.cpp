#include "tuner/report/predictors.hpp"

#include <map>
#include <set>

#include "tuner/report/figures.hpp"
#include "tuner/report/text_table.hpp"

namespace redux::tuner {
namespace {

std::size_t kernel_count(const Predictor& predictor) {
  std::set<Config> kernels;
  for (const Config& config : predictor.configs()) kernels.insert(kernel_of(config));
  return kernels.size();
}

Json family_json(const Device& device, const Problem& family) {
  Json json{{"device", as_json(device)}};
  json.update(as_json(to_family_record(family)));
  return json;
}

Json figures_json(const Predictor& predictor) {
  Json json = as_json(predictor.score);
  json.update({{"kernel_count", kernel_count(predictor)}, {"step_count", predictor.steps.size()}});
  return json;
}

Json result_json(const Surveyed& result) {
  Json json = family_json(result.gpu->model, result.family);
  json.update({{"gpu", result.gpu->ordinal},
               {"status", result.predictor    ? "fitted"
                          : result.has_failed ? "failed"
                                              : "skipped"},
               {"new_trial_count", result.new_trials}});
  if (!result.predictor) {
    json["reason"] = result.reason;
    return json;
  }
  json.update(figures_json(*result.predictor));
  json["rule_over_best"] = as_json(result.rule_mean);
  return json;
}

std::vector<std::string> headings() {
  return {"<op", "<dtype", "<layout", "kernels", "steps", "fitted", "judged", "over best", "worst"};
}

std::vector<std::string> cells_of(const Problem& family,
                                  const std::optional<Predictor>& predictor = {}) {
  std::vector cells = {std::string(info(family.op).name), dtype_label(family),
                       std::string(info(family.shape.layout).name)};
  if (!predictor) return cells;
  const db::Score& score = predictor->score;
  cells.insert(cells.end(),
               {std::to_string(kernel_count(*predictor)), std::to_string(predictor->steps.size()),
                std::to_string(score.fitted_shapes), std::to_string(score.judged_shapes),
                ratio_cell(score.mean), ratio_cell(score.worst)});
  return cells;
}

void print_tables(const SurveySummary& summary) {
  std::vector<std::string> with_rule = headings();
  with_rule.emplace_back("rule");
  std::map<Device, TextTable> tables;
  std::size_t fitted = 0;
  std::size_t new_trials = 0;
  for (const Surveyed& result : summary.results) {
    std::vector<std::string> cells = cells_of(result.family, result.predictor);
    cells.push_back(result.predictor ? ratio_cell(result.rule_mean) : result.reason);
    tables.try_emplace(result.gpu->model, with_rule).first->second.add(cells);
    fitted += result.predictor ? 1 : 0;
    new_trials += result.new_trials;
  }
  for (const auto& [model, table] : tables)
    fmt::print("{}\n{}\n", model_heading(model), table.text());
  if (fitted > 0)
    fmt::print("The last three are times over the best, on shapes that were not fitted.\n");
  fmt::print("Fitted {} of {} predictors in {:.1f} s, with {} new trials.\n", fitted,
             summary.results.size(), summary.elapsed.count(), new_trials);
  if (fitted > 0) fmt::print("The predictors are in {}\n", summary.database.string());
}

}  // namespace

std::string progress_line(const Surveyed& result) {
  return fmt::format("{}: {}", describe_family(result.family),
                     result.predictor ? ratio_cell(result.predictor->score.mean) + " the best time"
                                      : result.reason);
}

void print_survey(const SurveySummary& summary, bool as_json) {
  if (!as_json) return print_tables(summary);
  print_json({{"database", summary.database.string()}, {"seconds", summary.elapsed.count()}},
             "results", [&](const AddItem& add) {
               for (const Surveyed& result : summary.results) add(result_json(result));
             });
}

void print_families(const std::vector<Problem>& families, bool as_json) {
  if (as_json) {
    return print_json({}, "families", [&](const AddItem& add) {
      for (const Problem& family : families) add(tuner::as_json(to_family_record(family)));
    });
  }
  TextTable table({"<op", "<dtype", "<layout"});
  for (const Problem& family : families) table.add(cells_of(family));
  fmt::print("{}", table.text());
}

Json predictor_json(const Series& series) {
  Json json = family_json(series.device, series.problem);
  json.update(figures_json(series.predictor.value()));
  return json;
}

std::string predictors_table(const std::vector<const Series*>& all) {
  TextTable table(headings());
  for (const Series* series : all) table.add(cells_of(series->problem, series->predictor));
  return table.text();
}

}  // namespace redux::tuner
