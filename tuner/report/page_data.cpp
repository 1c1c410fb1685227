#include "tuner/report/page_data.hpp"

#include <cmath>
#include <set>
#include <tuple>

#include "runtime/src/library/sources.hpp"
#include "runtime/src/select/lookup.hpp"
#include "tuner/report/figures.hpp"
#include "tuner/report/ladder_table.hpp"

namespace redux::tuner {
namespace {

// Numbers values in the order in which they first come, so that each is written once.
template <class Value>
class Numbering {
 public:
  std::size_t operator[](const Value& value) {
    return numbers_.try_emplace(value, numbers_.size()).first->second;
  }

  Json list(auto to_element) const {
    Json::array_t elements(numbers_.size());
    for (const auto& [value, number] : numbers_) elements[number] = to_element(value);
    return elements;
  }

 private:
  std::map<Value, std::size_t> numbers_;
};

// To a tenth of a nanosecond, for a time.
double shortened(double figure) { return std::round(figure * 1e4) / 1e4; }

// The most careful time of a trial that passed, if it has one that a chart can hold.
std::optional<Timing> best_timing(const Trial& trial) {
  const std::optional<Timing>& timing = trial.final ? trial.final : trial.screen;
  const bool is_sound = timing && std::isfinite(timing->time_us) && shortened(timing->time_us) > 0;
  return is_ok(trial) && is_sound ? timing : std::nullopt;
}

// The finalists, and whichever trial is the best in a cell of some heat map.
std::set<Config> worth_showing(const Finding& finding) {
  using Cell = std::tuple<Strategy, int, int>;
  const bool is_flat = finding.problem.shape.layout == Layout::flat;
  std::set<Config> shown;
  std::map<Cell, std::tuple<bool, double, Config>> best;
  for (const auto& [config, trial] : finding.trials) {
    const std::optional<Timing> timing = best_timing(trial);
    if (!timing) continue;
    if (trial.final) shown.insert(config);
    const Cell cell(config.strategy, config.block_size,
                    is_flat ? config.elements_per_thread : config.unroll);
    const std::tuple rank(timing->disturbed, timing->time_us, config);
    auto& leader = best.try_emplace(cell, rank).first->second;
    leader = std::min(leader, rank);
  }
  for (const auto& [cell, rank] : best) shown.insert(std::get<Config>(rank));
  return shown;
}

Json config_row(const Config& config) {
  return {describe(config), info(config.strategy).name, config.block_size,
          config.elements_per_thread, config.unroll};
}

// The shipped winners have none.
Json toolchain_json(const std::optional<db::Toolchain>& toolchain) {
  if (!toolchain || toolchain->method.empty()) return nullptr;
  return {
      {"nvrtc", toolchain->nvrtc}, {"driver", toolchain->driver}, {"method", toolchain->method}};
}

class PageData {
 public:
  PageData() { add_shipped(shipped_); }

  void add(const Finding& finding) {
    const Problem& problem = finding.problem;
    for (const auto& [name, source] : sources_to_store(problem.op)) operators_[name] = source;
    findings_.emplace_back(subject(finding.device, problem, finding.toolchain))
        .update({{"tried", finding.trials.size()},
                 {"otherTrials", finding.other_trials},
                 {"verdicts", verdicts(finding)},
                 {"trials", trial_rows(finding)},
                 {"failures", failure_rows(finding)}});
  }

  void add(const Problem& problem, const db::Ladder& ladder) {
    ladders_.emplace_back(subject(ladder.device, problem, ladder.toolchain))
        .update({{"mode", info(problem.mode).name}, {"steps", ladder_steps_json(problem, ladder)}});
  }

  Json json(const std::string& source) const {
    std::map<std::string, std::vector<std::string_view>> strategy_names;
    for (const StrategyInfo& strategy : strategies()) {
      for (const Layout layout : strategy.layouts)
        strategy_names[std::string(info(layout).name)].push_back(strategy.name);
    }
    return {{"source", source},
            {"strategies", strategy_names},
            {"devices", devices_.list([](const Device& device) { return as_json(device); })},
            {"configs", configs_.list(config_row)},
            {"reasons", reasons_.list(std::identity())},
            {"operators", operators_},
            {"findings", findings_},
            {"ladders", ladders_}};
  }

 private:
  // What was measured, on what and how.
  Json subject(const Device& device, const Problem& problem,
               const std::optional<db::Toolchain>& toolchain) {
    return {{"device", devices_[device]},
            {"op", info(problem.op).name},
            {"dtype", dtype_label(problem)},
            {"layout", info(problem.shape.layout).name},
            {"input_state", info(problem.input).name},
            {"shape", shape_label(problem.shape)},
            {"size", problem.size()},
            {"outputs", problem.shape.outputs()},
            {"bytes", bytes_moved(problem)},
            {"toolchain", toolchain_json(toolchain)}};
  }

  Json winner_json(const Entry& entry) {
    return {{"config", configs_[entry.config]},
            {"pinned", entry.pinned},
            {"timing", entry.timing ? timing_row(*entry.timing) : Json()}};
  }

  static Json timing_row(const Timing& timing) {
    return {shortened(timing.time_us), shortened(timing.noise_us), int(timing.disturbed)};
  }

  Json verdicts(const Finding& finding) {
    Json list = Json::array();
    const auto if_tried = [&](const Config& config) {
      return finding.trials.contains(config) ? Json(configs_[config]) : Json();
    };
    for (const auto& [mode, winner] : finding.winners) {
      const Problem problem = finding.problem.in_mode(mode);
      const Choice untuned =
          Lookup(shipped_, problem.family(), finding.device).choose(problem.shape);
      list.push_back({{"mode", info(mode).name},
                      {"winner", winner ? winner_json(*winner) : Json()},
                      {"rule", if_tried(built_in_rule(problem, finding.device))},
                      {"untuned", if_tried(with_plain_twin(untuned.config))}});
    }
    return list;
  }

  Json trial_rows(const Finding& finding) {
    Json rows = Json::array();
    for (const Config& config : worth_showing(finding)) {
      const Trial& trial = finding.trials.at(config);
      const bool needs_fast = objection(config, finding.problem).has_value();
      rows.push_back({configs_[config], timing_row(best_timing(trial).value()),
                      int(trial.final.has_value()), int(needs_fast),
                      trial.chained_us ? Json(shortened(*trial.chained_us)) : Json(),
                      trial.resources.registers, trial.resources.shared_bytes,
                      shortened(trial.resources.occupancy)});
    }
    return rows;
  }

  Json failure_rows(const Finding& finding) {
    Json rows = Json::array();
    for (const auto& [config, trial] : finding.trials) {
      if (!is_ok(trial))
        rows.push_back({configs_[config], reasons_[{trial.outcome, trial.detail}]});
    }
    return rows;
  }

  Catalog shipped_;
  Numbering<Device> devices_;
  Numbering<Config> configs_;
  Numbering<std::pair<std::string, std::string>> reasons_;  // an outcome and its detail
  std::map<std::string, std::string> operators_;
  Json findings_ = Json::array();
  Json ladders_ = Json::array();
};

}  // namespace

Json page_data(const std::string& source, const Findings& findings) {
  PageData data;
  for (const Finding& finding : findings.list) data.add(finding);
  for (const auto& [problem, ladder] : findings.ladders) data.add(problem, ladder);
  return data.json(source);
}

}  // namespace redux::tuner
