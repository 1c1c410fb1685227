#include "tuner/report/explanation.hpp"

#include <set>

#include "runtime/src/problem/map.hpp"
#include "runtime/src/strategies/strategy.hpp"
#include "tuner/report/figures.hpp"
#include "tuner/report/json.hpp"
#include "tuner/report/predictors.hpp"
#include "tuner/report/text_table.hpp"

namespace redux::tuner {
namespace {

std::optional<unsigned> blocks_of(const Device& device, const Explanation& explanation) {
  if (device.sm_count == 0) return std::nullopt;
  return geometry(explanation.choice.config, {explanation.problem}, device.sm_count).blocks;
}

std::string device_label(const Device& device) {
  return device.arch == 0 ? device.name : fmt::format("{} (sm_{})", device.name, device.arch);
}

const char* code_label(const Explanation& explanation) {
  if (explanation.hole) return "hole";
  return explanation.has_stored_code ? "stored" : "compiled";
}

Json explanation_json(const Device& device, const Explanation& explanation) {
  const Choice& choice = explanation.choice;
  const std::optional<db::Resources>& resources = explanation.resources;
  Json json = as_json(to_record(explanation.problem));
  json.update({{"match", info(choice.match).name},
               {"reason", reason(choice)},
               {"config", as_json(choice.config)},
               {"blocks", as_json(blocks_of(device, explanation))},
               {"registers", resources ? Json(resources->registers) : Json()},
               {"shared_bytes", resources ? Json(resources->shared_bytes) : Json()},
               {"occupancy", resources ? Json(resources->occupancy) : Json()},
               {"kernel", code_label(explanation)},
               {"hole", as_json(explanation.hole)},
               {"winner", nullptr},
               {"predictor", nullptr}});
  if (const Map* map = info(explanation.problem.op).map) json["map"] = to_text(*map);
  if (choice.entry) {
    json["winner"] = as_json(to_record(choice.series->problem.at(choice.entry->shape)));
    json["winner"].update({{"device", as_json(choice.series->device)},
                           {"source", choice.series->source},
                           {"time_us", as_json(time_of(choice.entry->timing))}});
  }
  if (choice.series && choice.series->predictor) {
    json["predictor"] = predictor_json(*choice.series);
    json["predictor"]["source"] = choice.series->source;
  }
  return json;
}

}  // namespace

void print_explanation(const Device& device, const Explanation& explanation, bool as_json) {
  if (as_json) return print_explanations(device, {explanation}, as_json);
  const Choice& choice = explanation.choice;
  TextTable table({"<problem", "<" + describe(explanation.problem)});
  if (const Map* map = info(explanation.problem.op).map) table.add({"map", to_text(*map)});
  table.add({"device", device_label(device)});
  table.add({"match", fmt::format("{}: {}", info(choice.match).name, reason(choice))});
  if (choice.series) table.add({"source", choice.series->source});
  if (choice.series && choice.series->predictor) {
    const db::Score& score = choice.series->predictor->score;
    table.add(
        {"predictor",
         fmt::format("{} the best time on {} shapes that it was not fitted to, and {} at worst",
                     ratio_cell(score.mean), score.judged_shapes, ratio_cell(score.worst))});
  }
  if (choice.entry) {
    table.add({"time", fmt::format("{} us at {}", timing_cell(choice.entry->timing),
                                   shape_label(choice.entry->shape))});
  }
  table.add({"kernel", explanation.hole.value_or(code_label(explanation))});
  if (const auto blocks = blocks_of(device, explanation)) {
    table.add({"blocks", std::to_string(*blocks)});
  }
  if (const std::optional<db::Resources>& resources = explanation.resources) {
    table.add({"registers", fmt::format("{} a thread", resources->registers)});
    table.add({"shared memory", fmt::format("{} bytes a block", resources->shared_bytes)});
    table.add({"occupancy", share_cell(resources->occupancy)});
  } else {
    table.add(
        {"occupancy", "unknown, like registers and shared memory: it takes a trial or the GPU"});
  }
  for (const Tunable& tunable : tunables()) {
    if (!tunable.applies_to(choice.config)) continue;
    const int value = tunable.get(choice.config);
    table.add({std::string(tunable.name),
               tunable.value_names.empty() ? std::to_string(value) : tunable.label(value)});
  }
  fmt::print("{}", table.text());
}

void print_explanations(const Device& device, const std::vector<Explanation>& explanations,
                        bool as_json) {
  if (as_json) {
    return print_json({{"device", tuner::as_json(device)}}, "problems", [&](const AddItem& add) {
      for (const Explanation& one : explanations) add(explanation_json(device, one));
    });
  }
  TextTable table({"<problem", "<match", "<config", "<kernel", "<source"});
  std::set<std::string> holes;
  for (const Explanation& one : explanations) {
    table.add({describe(one.problem), std::string(info(one.choice.match).name),
               describe(one.choice.config), code_label(one),
               one.choice.series ? one.choice.series->source : ""});
    if (one.hole) holes.insert(*one.hole);
  }
  fmt::print("{}\n{}{}", printable(device_label(device)), table.text(), holes.empty() ? "" : "\n");
  for (const std::string& hole : holes) fmt::print("{}\n", hole);
}

}  // namespace redux::tuner
