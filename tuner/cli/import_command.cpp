// `redux-tune import`: merges databases, tables and JSON into a database, all or nothing.
#include <algorithm>

#include "db/database.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/deploy/files.hpp"
#include "tuner/report/json.hpp"
#include "tuner/report/text_table.hpp"

namespace redux::tuner {
namespace {

const db::Winner* same_key(const std::vector<db::Winner>& sorted, const db::Winner& winner) {
  const auto found = std::ranges::lower_bound(sorted, winner.key(), {}, &db::Winner::key);
  return found != sorted.end() && found->key() == winner.key() ? &*found : nullptr;
}

std::size_t trial_count(const db::Contents& contents) {
  std::size_t count = 0;
  for (const db::TrialGroup& group : contents.trials) count += group.trials.size();
  return count;
}

std::string winner_label(const db::Winner& winner) {
  const std::optional<Problem> problem = from_record(winner.problem);
  return printable(fmt::format("{} on the {}", problem ? describe(*problem) : winner.problem.op,
                               winner.device.name));
}

struct Tally {
  Tally() = default;

  Tally(const db::Contents& before, const db::Contents& after, const db::Contents& incoming)
      : added(after.table.winners.size() - before.table.winners.size()),
        trials(trial_count(after) - trial_count(before)) {
    for (const db::Winner& offered : incoming.table.winners) {
      const db::Winner* old = same_key(before.table.winners, offered);
      const db::Winner& kept = *same_key(after.table.winners, offered);
      if (old && *old != kept) ++replaced;
      if (kept.pinned && (!old || *old != kept)) pinned.push_back(winner_label(kept));
      if (offered.pinned && offered.config != kept.config) lost_pins.push_back(winner_label(kept));
    }
  }

  std::size_t added = 0;
  std::size_t replaced = 0;
  std::size_t trials = 0;
  std::vector<std::string> pinned;
  std::vector<std::string> lost_pins;
};

void print_tally(const Tally& tally, const std::string& database, bool as_json) {
  for (const std::string& label : tally.lost_pins) {
    fmt::print(stderr, "{} keeps the pin that it had; --replace takes the new one.\n", label);
  }
  if (as_json) {
    return print_json({{"database", database},
                       {"new_winners", tally.added},
                       {"replaced_winners", tally.replaced},
                       {"new_trials", tally.trials},
                       {"pinned", tally.pinned}});
  }
  for (const std::string& label : tally.pinned) fmt::print("Pinned {}.\n", label);
  fmt::print("Added {} winners and {} trials to {}, and replaced {} winners.\n", tally.added,
             tally.trials, database, tally.replaced);
}

}  // namespace

ExitStatus import_command(const Flags& flags) {
  const std::filesystem::path database = database_path(flags);
  // Every file is read first, so that a bad one does not even create the database.
  std::vector<db::Contents> files;
  files.reserve(flags.files.size());
  for (const std::string& file : flags.files) files.push_back(read_contents(file));
  const db::Contents incoming = db::unite(std::move(files), this_release());

  Tally tally;
  db::Database(database, db::Access::write).update([&](const db::Contents& stored) {
    const db::Contents before = db::unite({stored}, this_release());
    db::Contents rivals = before;
    std::erase_if(rivals.table.winners, [&](const db::Winner& winner) {
      return flags.replace && same_key(incoming.table.winners, winner);
    });
    const db::Contents after = db::unite({std::move(rivals), incoming}, this_release());
    tally = Tally(before, after, incoming);
    return db::news(after, before);
  });
  print_tally(tally, database, flags.json);
  return done;
}

}  // namespace redux::tuner
