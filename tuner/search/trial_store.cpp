#include "tuner/search/trial_store.hpp"

#include <algorithm>
#include <utility>

#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/library/sources.hpp"
#include "runtime/src/problem/cuda_version.hpp"
#include "runtime/src/problem/map.hpp"
#include "runtime/src/strategies/strategy.hpp"
#include "tuner/process/interrupt.hpp"

namespace redux::tuner {
namespace {

const char* const own_source = "the database";

bool is_disturbed(const Trial& trial) {
  return (trial.screen && trial.screen->disturbed) || (trial.final && trial.final->disturbed);
}

void add_operator(db::Table& table, Op op) {
  std::ranges::move(sources_to_store(op), std::back_inserter(table.operators));
}

}  // namespace

TrialStore::TrialStore(const std::filesystem::path& file, Device device, db::Toolchain toolchain)
    : database_(file, db::Access::write, check_interrupt),
      device_(std::move(device)),
      toolchain_(std::move(toolchain)) {
  db::Table table = database_.table();
  define_maps(table.operators);
  for (const db::Winner& winner : table.winners) {
    const std::optional<Problem> problem = from_record(winner.problem);
    if (!problem || winner.device != device_) continue;
    records_.emplace(*problem, winner);
    served_.insert(problem->family());
  }
  predictors_ = table.predictors;
  catalog_.add(own_source, std::move(table));
  add_shipped(catalog_);
  add_shipped(shipped_);
}

Trials TrialStore::trials(const Problem& problem) {
  Trials trials;
  for (const Mode mode : problem.kindred_modes()) {
    for (Trial& trial : database_.trials(device_, to_record(problem.in_mode(mode)), toolchain_)) {
      if (const auto config = parse_config_if_known(trial.config))
        trials[*config] = std::move(trial);
    }
  }
  return trials;
}

void TrialStore::add(const Problem& problem, const Trials& trials, bool retime) {
  std::map<Mode, std::vector<Trial>> by_mode;
  for (const auto& [config, trial] : trials) {
    const Mode mode =
        (objection(config, problem.strictest()) ? problem.loosest() : problem.strictest()).mode;
    by_mode[mode].emplace_back(trial).config = to_json(config);
  }
  for (const auto& [mode, records] : by_mode) {
    uncommitted_.push_back({{device_, to_record(problem.in_mode(mode)), toolchain_, records},
                            retime && std::ranges::none_of(records, is_disturbed)});
  }
}

void TrialStore::commit() {
  for (const auto& [group, replaces] : std::exchange(uncommitted_, {})) {
    replaces ? database_.store(group) : database_.supplement(group);
  }
}

void TrialStore::store(db::Table table, const Problem& problem) {
  commit();
  add_operator(table, problem.op);
  database_.store(std::move(table));
  served_.insert(problem.family());
}

bool TrialStore::store(const Predictor& predictor, const Problem& family) {
  const db::Predictor record{device_, to_family_record(family), predictor.text(), toolchain_,
                             predictor.score};
  const auto stored = std::ranges::find(predictors_, record.key(), &db::Predictor::key);
  if (stored != predictors_.end() && stored->toolchain == toolchain_ &&
      stored->score.fitted_shapes > record.score.fitted_shapes) {
    return false;
  }
  store({.predictors = {record}}, family);
  return true;
}

void TrialStore::request_untuned(const std::vector<Problem>& problems) {
  db::Table table;
  for (const Problem& problem : problems) {
    if (!served_.insert(problem.family()).second) continue;
    table.cubins.push_back({.kernel = kernel_name(problem, built_in_rule(problem, device_)),
                            .arch = device_.arch,
                            .abi = db::Cubin::request,
                            .image = {0}});
    add_operator(table, problem.op);
  }
  if (!table.cubins.empty()) database_.store(std::move(table));
}

Choice TrialStore::previous_choice(const Problem& problem) const {
  return Lookup(catalog_, problem.family(), device_).choose(problem.shape);
}

Choice TrialStore::untuned_choice(const Problem& problem) const {
  return Lookup(shipped_, problem.family(), device_).choose(problem.shape);
}

std::vector<Config> TrialStore::predicted_configs(const Problem& problem) const {
  return Lookup(catalog_, problem.family().strictest(), device_).predicted_configs();
}

// Not by lookup, which cannot tell apart segments that differ only in their lengths.
const Entry* TrialStore::stored_winner(const Problem& problem) const {
  for (const Series& series : catalog_.series()) {
    if (series.source != own_source || series.device != device_ ||
        series.problem != problem.family()) {
      continue;
    }
    const auto entry = std::ranges::find(series.entries, problem.shape, &Entry::shape);
    if (entry != series.entries.end()) return &*entry;
  }
  return nullptr;
}

const db::Winner* TrialStore::stored_record(const Problem& problem) const {
  const auto found = records_.find(problem);
  return found == records_.end() ? nullptr : &found->second;
}

bool TrialStore::has_winner(const Problem& problem, const Entry& entry) const {
  const auto has_code = [&](const Config& needed) {
    return std::ranges::any_of(
        catalog_.cubins(kernel_name(problem, needed)), [&](const db::Cubin& cubin) {
          return cubin.arch == device_.arch && is_fresh(cubin, problem, needed) &&
                 cubin.cuda_major == major_of(toolchain_.nvrtc);
        });
  };
  const Entry* stored = stored_winner(problem);
  return stored && records_.at(problem).toolchain == toolchain_ && stored->config == entry.config &&
         stored->timing == entry.timing && has_code(entry.config) &&
         has_code(stateless(entry.config));
}

db::Winner TrialStore::winner_record(const Problem& problem, const Entry& entry) const {
  return {device_,    to_record(problem), to_json(entry.config),
          toolchain_, entry.timing,       entry.pinned};
}

}  // namespace redux::tuner
