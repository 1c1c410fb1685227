#include "tuner/report/findings.hpp"

#include <algorithm>
#include <set>
#include <tuple>
#include <unordered_map>

namespace redux::tuner {
namespace {

// A finding before its toolchain and its modes are chosen.
struct Evidence {
  std::map<Mode, Entry> winners;
  std::optional<db::Toolchain> winning_toolchain;
  std::map<db::Toolchain, Trials> trials;
};

// Sorts records by device and problem, and counts those that this release cannot read.
class Gatherer {
 public:
  void add(const db::Winner& winner) {
    const std::optional<Problem> problem = from_record(winner.problem);
    const std::optional<Config>& config = parsed(winner.config);
    if (!problem || !config || objection(*config, *problem)) {
      ++unknown;
      return;
    }
    Evidence& found = evidence[{winner.device, problem->strictest()}];
    found.winners.emplace(problem->mode, Entry{problem->shape, with_plain_twin(*config),
                                               winner.timing, winner.pinned});
    const bool has_say = !found.winning_toolchain || *problem == problem->strictest();
    if (winner.timing && has_say) found.winning_toolchain = winner.toolchain;
  }

  void add(const db::TrialGroup& group) {
    const std::optional<Problem> problem = from_record(group.problem);
    for (const Trial& trial : group.trials) {
      if (const std::optional<Config>& config = parsed(trial.config); problem && config) {
        evidence[{group.device, problem->strictest()}].trials[group.toolchain][*config] = trial;
      } else {
        ++unknown;
      }
    }
  }

  std::map<std::pair<Device, Problem>, Evidence> evidence;
  std::size_t unknown = 0;

 private:
  const std::optional<Config>& parsed(const std::string& text) {
    const auto [slot, is_new] = configs_.try_emplace(text);
    if (is_new) slot->second = parse_config_if_known(text);
    return slot->second;
  }

  std::unordered_map<std::string, std::optional<Config>> configs_;
};

std::optional<db::Toolchain> toolchain_to_show(const Evidence& found, const db::Release& release) {
  if (found.winning_toolchain || found.trials.empty()) return found.winning_toolchain;
  const auto recency = [&](const auto& group) {
    return std::tuple(release.made(group.first), group.first.driver, group.first.nvrtc);
  };
  return std::ranges::max_element(found.trials, {}, recency)->first;
}

void add_ladders(Findings& findings, const std::vector<db::Ladder>& ladders,
                 const Wanted& is_wanted) {
  for (const db::Ladder& ladder : ladders) {
    const std::optional<Problem> problem = from_record(ladder.problem);
    if (!problem) {
      ++findings.unknown;
    } else if (is_wanted(ladder.device, *problem)) {
      findings.ladders.emplace_back(*problem, ladder);
    }
  }
}

}  // namespace

Findings gather_findings(const db::Contents& contents, const db::Release& release,
                         const Wanted& is_wanted) {
  Gatherer gatherer;
  for (const db::Winner& winner : contents.table.winners) gatherer.add(winner);
  for (const db::TrialGroup& group : contents.trials) gatherer.add(group);

  // A survey's shapes are many, and have no winners.
  std::set<std::pair<Device, std::optional<Problem>>> surveyed;
  for (const db::Predictor& predictor : contents.table.predictors)
    surveyed.emplace(predictor.device, from_record(predictor.family));
  std::erase_if(gatherer.evidence, [&](const auto& found) {
    const auto& [device, problem] = found.first;
    return found.second.winners.empty() && surveyed.contains({device, problem.family()});
  });

  Findings findings{.unknown = gatherer.unknown};
  for (auto& [key, found] : gatherer.evidence) {
    Finding finding{key.first, key.second, {}, toolchain_to_show(found, release)};
    for (auto& [toolchain, trials] : found.trials) {
      if (toolchain == finding.toolchain) {
        finding.trials = std::move(trials);
      } else {
        finding.other_trials += trials.size();
      }
    }
    for (const Mode mode : finding.problem.kindred_modes()) {
      if (!is_wanted(finding.device, finding.problem.in_mode(mode))) continue;
      if (found.winners.contains(mode)) {
        finding.winners[mode] = found.winners.at(mode);
      } else if (!finding.trials.empty()) {
        finding.winners[mode] = std::nullopt;
      }
    }
    if (!finding.winners.empty()) findings.list.push_back(std::move(finding));
  }
  add_ladders(findings, contents.ladders, is_wanted);
  return findings;
}

}  // namespace redux::tuner
