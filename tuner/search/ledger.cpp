#include "tuner/search/ledger.hpp"

#include <algorithm>

#include "runtime/src/jit/source.hpp"

namespace redux::tuner {

Ledger::Ledger(const std::filesystem::path& file, Device device, db::Toolchain toolchain)
    : database_(file, db::Access::write),
      device_(std::move(device)),
      toolchain_(std::move(toolchain)) {
  db::Table table = database_.table();
  for (const db::Winner& winner : table.winners) {
    const std::optional<Problem> problem = from_record(winner.problem);
    if (problem && winner.device == device_ && winner.toolchain == toolchain_) {
      fresh_winners_.insert(*problem);
    }
  }
  catalog_.add(file.string(), std::move(table));
}

Trials Ledger::trials(const Problem& problem) {
  Trials trials;
  for (const auto& mode : modes) {
    for (Trial& trial :
         database_.trials(device_, to_record(problem.in_mode(mode.id)), toolchain_)) {
      if (const auto config = parse_config_if_known(trial.config))
        trials[*config] = std::move(trial);
    }
  }
  return trials;
}

void Ledger::store(const Problem& problem, const Trials& trials) {
  std::map<Mode, std::vector<Trial>> by_mode;
  for (const auto& [config, trial] : trials) {
    const Mode mode =
        objection(config, problem.in_mode(REDUX_REPEATABLE)) ? REDUX_FAST : REDUX_REPEATABLE;
    by_mode[mode].emplace_back(trial).config = to_json(config);
  }
  for (const auto& [mode, records] : by_mode) {
    database_.store(device_, to_record(problem.in_mode(mode)), toolchain_, records);
  }
}

Choice Ledger::previous_choice(const Problem& problem) const {
  return Lookup(catalog_, problem.at_size(0), device_).choose(problem.size);
}

bool Ledger::has_winner(const Problem& problem, const Config& config, const Timing& timing) const {
  const auto has_code = [&](const Config& needed) {
    return std::ranges::any_of(
        catalog_.cubins(kernel_name(problem, needed)), [&](const db::Cubin& cubin) {
          return cubin.arch == device_.arch && cubin.templates == toolchain_.templates &&
                 cubin.cuda_major == toolchain_.nvrtc / 1000;
        });
  };
  const Choice stored = previous_choice(problem);
  return fresh_winners_.contains(problem) && stored.match == REDUX_MATCH_EXACT &&
         stored.config == config && stored.entry->timing == timing && has_code(config) &&
         has_code(stateless(config));
}

db::Winner Ledger::winner_record(const Problem& problem, const Config& config,
                                 const Timing& timing) const {
  return {device_, to_record(problem), to_json(config), toolchain_, timing};
}

}  // namespace redux::tuner
