// `redux-tune import`: merges databases, tables and JSON into a database, all or nothing.
#include <algorithm>

#include "db/database.hpp"
#include "tuner/cli/commands.hpp"
#include "tuner/cli/files.hpp"
#include "tuner/process/interrupt.hpp"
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

// An edit keeps the score, so a merge cannot tell it from the original.
bool has_variant_in(const std::vector<db::Predictor>& others, const db::Predictor& offered) {
  return std::ranges::any_of(others, [&](const db::Predictor& rival) {
    return rival.key() == offered.key() && rival.score == offered.score &&
           rival.steps != offered.steps;
  });
}

std::string predictor_label(const db::Predictor& predictor) {
  const std::optional<Problem> family = from_record(predictor.family);
  return printable(fmt::format("the predictor for {} on the {}",
                               family ? describe_family(*family) : predictor.family.op,
                               predictor.device.name));
}

struct Tally {
  Tally() = default;

  Tally(const db::Contents& before, const db::Contents& after, const db::Contents& incoming)
      : added(after.table.winners.size() - before.table.winners.size()),
        trials(trial_count(after) - trial_count(before)),
        ladders(db::news(after, before).ladders.size()),
        predictors(db::news(after, before).table.predictors.size()) {
    for (const db::Winner& offered : incoming.table.winners) {
      const db::Winner* old = same_key(before.table.winners, offered);
      const db::Winner& kept = *same_key(after.table.winners, offered);
      if (old && *old != kept) ++replaced;
      if (kept.pinned && (!old || *old != kept)) pinned.push_back(winner_label(kept));
      if (!offered.timing && offered.config != kept.config) {
        passed_over.push_back(winner_label(offered) +
                              ", which has no time; to take it, set \"pinned\":true");
      }
    }
    for (const db::Predictor& offered : incoming.table.predictors) {
      if (has_variant_in(after.table.predictors, offered)) {
        passed_over.push_back(predictor_label(offered) +
                              ", which scores no better; to take it, add --replace");
      }
    }
  }

  std::size_t added = 0;
  std::size_t replaced = 0;
  std::size_t trials = 0;
  std::size_t ladders = 0;     // new or replaced
  std::size_t predictors = 0;  // likewise
  std::vector<std::string> pinned;
  std::vector<std::string> passed_over;  // what was perhaps edited, and how to have it taken
};

void add_pins(std::vector<db::Winner>& pins, const db::Contents& contents) {
  std::ranges::copy_if(contents.table.winners, std::back_inserter(pins), &db::Winner::pinned);
}

// A merge must not depend on its order, so it cannot tell which of two pins is the later.
void refuse_rival_pins(std::vector<db::Winner> pins, std::string_view fix) {
  std::ranges::sort(pins, {}, &db::Winner::key);
  const auto rival = std::ranges::adjacent_find(pins, [](const db::Winner& a, const db::Winner& b) {
    return a.key() == b.key() && a.config != b.config;
  });
  if (rival != pins.end())
    fail(REDUX_ERROR_BAD_TABLE, "{} has two different pins; {}", winner_label(*rival), fix);
}

void add_predictors(std::vector<db::Predictor>& seen, const db::Contents& contents,
                    std::string_view file) {
  for (const db::Predictor& predictor : contents.table.predictors) {
    if (has_variant_in(seen, predictor)) {
      fail(REDUX_ERROR_BAD_TABLE, "{}: an earlier file has another version of {}; import one", file,
           predictor_label(predictor));
    }
    seen.push_back(predictor);
  }
}

void print_tally(const Tally& tally, const std::string& database, bool as_json) {
  for (const std::string& what : tally.passed_over) fmt::print(stderr, "Passed over {}.\n", what);
  if (as_json) {
    return print_json({{"database", database},
                       {"new_winner_count", tally.added},
                       {"replaced_winner_count", tally.replaced},
                       {"new_trial_count", tally.trials},
                       {"new_ladder_count", tally.ladders},
                       {"new_predictor_count", tally.predictors},
                       {"new_pins", tally.pinned}});
  }
  for (const std::string& label : tally.pinned) fmt::print("Pinned {}.\n", label);
  fmt::print("Added {} winners and {} trials to {}, and replaced {} winners.\n", tally.added,
             tally.trials, database, tally.replaced);
  if (tally.predictors > 0) fmt::print("Took {} predictors.\n", tally.predictors);
  if (tally.ladders > 0) fmt::print("Took the ladder at {} sizes.\n", tally.ladders);
}

}  // namespace

ExitStatus import_command(const Flags& flags) {
  const std::filesystem::path database = database_to_write(flags);
  // Every file is read first, so that a bad one does not even create the database.
  std::vector<db::Contents> files;
  files.reserve(flags.files.size());
  std::vector<db::Winner> pins;
  std::vector<db::Predictor> predictors;
  for (const std::string& file : flags.files) {
    add_pins(pins, files.emplace_back(read_contents(file)));
    add_predictors(predictors, files.back(), file);
  }
  refuse_rival_pins(pins, "keep one");
  const db::Contents incoming = db::unite(std::move(files), this_release());

  Tally tally;
  defer_interrupts();
  db::Database(database, db::Access::write, check_interrupt)
      .update([&](const db::Contents& stored) {
        const db::Contents before = db::unite({stored}, this_release());
        db::Contents rivals = before;
        std::erase_if(rivals.table.winners, [&](const db::Winner& winner) {
          return flags.replace && same_key(incoming.table.winners, winner);
        });
        std::erase_if(rivals.table.predictors, [&](const db::Predictor& predictor) {
          return flags.replace &&
                 std::ranges::binary_search(incoming.table.predictors, predictor.key(), {},
                                            &db::Predictor::key);
        });
        add_pins(pins, rivals);
        refuse_rival_pins(pins, "--replace takes the new one");
        db::Contents offered = incoming;
        std::erase_if(offered.table.predictors, [&](const db::Predictor& predictor) {
          return has_variant_in(rivals.table.predictors, predictor);
        });
        const db::Contents after =
            db::unite({std::move(rivals), std::move(offered)}, this_release());
        tally = Tally(before, after, incoming);
        return db::news(after, before);
      });
  print_tally(tally, database, flags.json);
  return done;
}

}  // namespace redux::tuner
