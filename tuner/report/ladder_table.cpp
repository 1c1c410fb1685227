#include "tuner/report/ladder_table.hpp"

#include "tuner/report/figures.hpp"
#include "tuner/report/text_table.hpp"

namespace redux::tuner {
namespace {

std::optional<double> speedup_of(const db::LadderStep& step, const db::Ladder& ladder) {
  const std::optional<Timing>& base = ladder.steps.front().timing;
  if (!base || !step.timing) return std::nullopt;
  return base->time_us / step.timing->time_us;
}

}  // namespace

Json ladder_steps_json(const Problem& problem, const db::Ladder& ladder) {
  Json list = Json::array();
  for (const db::LadderStep& step : ladder.steps) {
    const std::optional<Timing>& timing = step.timing;
    list.push_back({{"label", step.label},
                    {"name", step.name},
                    {"outcome", step.outcome},
                    {"detail", step.detail},
                    {"block_size", step.block_size > 0 ? Json(step.block_size) : Json()},
                    {"time_us", as_json(time_of(timing))},
                    {"noise_us", timing ? Json(timing->noise_us) : Json()},
                    {"disturbed", timing && timing->disturbed},
                    {"gbs", timing ? Json(bandwidth_gbs(problem, timing->time_us)) : Json()},
                    {"speedup", as_json(speedup_of(step, ladder))}});
  }
  return list;
}

Json ladder_json(const Problem& problem, const db::Ladder& ladder, const Choice& tuned) {
  Json json = as_json(to_record(problem));
  json.update({{"steps", ladder_steps_json(problem, ladder)},
               {"tuned",
                {{"config", as_json(tuned.config)},
                 {"match", info(tuned.match).name},
                 {"reason", reason(tuned)},
                 {"source", tuned.series ? Json(tuned.series->source) : Json()}}}});
  return json;
}

std::string ladder_text(const Problem& problem, const db::Ladder& ladder) {
  TextTable table({"<step", "<kernel", "block", "us", "GB/s", "speed-up", "<"});
  for (const db::LadderStep& step : ladder.steps) {
    const std::optional<double> speedup = speedup_of(step, ladder);
    table.add({step.label, step.name, step.block_size > 0 ? std::to_string(step.block_size) : "-",
               timing_cell(step.timing),
               step.timing ? bandwidth_cell(problem, step.timing->time_us) : "-",
               speedup ? fmt::format("{:.{}f}x", *speedup, *speedup < 0.1 ? 3 : 2) : "-",
               step.timing ? step.detail : step.outcome + ": " + step.detail});
  }
  return fmt::format("{} on the {}\n{}", describe(problem), printable(ladder.device.name),
                     table.text());
}

}  // namespace redux::tuner
