#include "db/merge.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>

namespace redux::db {
namespace {

template <class T>
void append(std::vector<T>& to, std::vector<T>& from) {
  std::ranges::move(from, std::back_inserter(to));
}

// The lowest rank is the best.
template <class Record>
void keep_best(std::vector<Record>& records, auto key, auto rank) {
  std::ranges::sort(records, [&](const Record& a, const Record& b) {
    const auto order = std::invoke(key, a) <=> std::invoke(key, b);
    return order != 0 ? order < 0 : rank(a) < rank(b);
  });
  const auto is_repeat = [&](const Record& a, const Record& b) {
    return std::invoke(key, a) == std::invoke(key, b);
  };
  records.erase(std::unique(records.begin(), records.end(), is_repeat), records.end());
}

// A clean time, then one from a busy GPU, then none.
auto rank_of(const std::optional<Timing>& timing) {
  return timing.value_or(Timing{HUGE_VAL, 0, true}).rank();
}

void unite_trials(std::vector<TrialGroup>& groups) {
  std::ranges::sort(groups, {}, &TrialGroup::key);
  std::vector<TrialGroup> united;
  for (TrialGroup& group : groups) {
    if (!united.empty() && united.back().key() == group.key()) {
      append(united.back().trials, group.trials);
    } else {
      united.push_back(std::move(group));
    }
  }
  // A config that failed anywhere stays failed. But if the same toolchain compiled it elsewhere,
  // then it was the machine that could not.
  const auto rank = [](const Trial& trial) {
    return std::tuple(trial.outcome == "not_compiled", trial.outcome == "ok", rank_of(trial.final),
                      rank_of(trial.screen), std::tie(trial));
  };
  for (TrialGroup& group : united) keep_best(group.trials, &Trial::config, rank);
  groups = std::move(united);
}

// The one with the most clean times, and then the one whose last step, the winner, is fastest.
auto rank_of(const Ladder& ladder) {
  const auto clean = std::ranges::count_if(
      ladder.steps, [](const LadderStep& step) { return step.timing && !step.timing->disturbed; });
  return std::tuple(-clean,
                    rank_of(ladder.steps.empty() ? std::nullopt : ladder.steps.back().timing),
                    std::tie(ladder.steps, ladder.toolchain));
}

template <class Record>
std::vector<Record> changed(const std::vector<Record>& after, const std::vector<Record>& before,
                            auto is_same) {
  std::vector<Record> records;
  std::ranges::copy_if(after, std::back_inserter(records), [&](const Record& record) {
    const auto old = std::ranges::lower_bound(before, record.key(), {}, &Record::key);
    return old == before.end() || !is_same(*old, record);
  });
  return records;
}

}  // namespace

Contents unite(std::vector<Contents> files, const Release& release) {
  Contents all;
  for (Contents& file : files) {
    append(all.table.winners, file.table.winners);
    append(all.table.cubins, file.table.cubins);
    append(all.table.operators, file.table.operators);
    append(all.table.predictors, file.table.predictors);
    append(all.trials, file.trials);
    append(all.ladders, file.ladders);
  }
  keep_best(all.table.winners, &Winner::key, [&](const Winner& winner) {
    return std::tuple(!winner.pinned, !release.made(winner.toolchain), rank_of(winner.timing),
                      std::tie(winner.config, winner.toolchain, winner.timing));
  });
  keep_best(all.table.cubins, &Cubin::key, [&](const Cubin& cubin) {
    return std::tuple(!cubin.templates.starts_with(release.templates), -cubin.abi,
                      std::tie(cubin.templates, cubin.image));
  });
  keep_best(all.table.operators, &Operator::key,
            [](const Operator& record) { return record.source; });
  keep_best(all.table.predictors, &Predictor::key, [&](const Predictor& predictor) {
    return std::tuple(!release.made(predictor.toolchain), -predictor.score.fitted_shapes,
                      std::tie(predictor.score, predictor.steps, predictor.toolchain));
  });
  keep_best(all.ladders, &Ladder::key, [&](const Ladder& ladder) {
    return std::pair(!release.made(ladder.toolchain), rank_of(ladder));
  });
  unite_trials(all.trials);
  return all;
}

Contents news(const Contents& after, const Contents& before) {
  const auto is_same_group = [](const TrialGroup& a, const TrialGroup& b) {
    return a.key() == b.key() && a.trials == b.trials;
  };
  return {{changed(after.table.winners, before.table.winners, std::equal_to{}),
           changed(after.table.cubins, before.table.cubins, std::equal_to{}),
           changed(after.table.operators, before.table.operators, std::equal_to{}),
           changed(after.table.predictors, before.table.predictors, std::equal_to{})},
          changed(after.trials, before.trials, is_same_group),
          changed(after.ladders, before.ladders, std::equal_to{})};
}

}  // namespace redux::db
