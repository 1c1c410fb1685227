// Each release's files, opened whole. What they hold is counted by SQL, apart from our readers.
#include <map>
#include <set>

#include "db/schema.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/problem/map.hpp"
#include "runtime/src/system/environment.hpp"
#include "runtime/src/system/files.hpp"
#include "tests/tuner/command_test.hpp"

namespace redux::test {
namespace {

using nlohmann::json;

// Each row is one text.
std::vector<std::string> texts_in(const std::string& database, const std::string& sql) {
  db::Connection connection(database, db::Access::read, std::chrono::seconds(10));
  std::vector<std::string> texts;
  for (db::Statement row = connection.query(sql); row.next();) row.read(texts.emplace_back());
  return texts;
}

std::size_t rows_in(const std::string& database, const std::string& rows) {
  return texts_in(database, "SELECT '' FROM " + rows).size();
}

// With the fields of format 1 that say what each is, and what runs.
std::set<json> winners_by_sql(const std::string& database) {
  std::set<json> winners;
  for (const std::string& text : texts_in(database, R"sql(
      SELECT printf('["%s", "%s", "%s", "%s", "%s", "%s", %d, %s, %s]', op, dtype, accumulator,
                    mode, input_state, shape, size, config,
                    CASE WHEN pinned THEN 'true' ELSE 'false' END)
      FROM winners)sql")) {
    winners.insert(json::parse(text));
  }
  return winners;
}

std::set<json> winners_listed(const json& list) {
  std::set<json> winners;
  for (const json& winner : list) {
    json fields = json::array();
    for (const char* name : {"op", "dtype", "accumulator", "mode", "input_state", "shape", "size",
                             "config", "pinned"}) {
      fields.push_back(winner.at(name));
    }
    winners.insert(fields);
  }
  return winners;
}

db::Contents contents_of(const std::string& database) {
  return db::Database(database, db::Access::read).contents();
}

std::map<std::string, std::set<db::Trial>> trials_by_problem(const db::Contents& contents) {
  std::map<std::string, std::set<db::Trial>> trials;
  for (const db::TrialGroup& group : contents.trials) {
    trials[describe(core::from_record(group.problem).value())].insert(group.trials.begin(),
                                                                      group.trials.end());
  }
  return trials;
}

struct Release {
  int format;
  std::size_t winners;
  std::size_t operators;
  std::size_t predictors;
};

class Format : public CommandTest, public testing::WithParamInterface<Release> {
 protected:
  static std::string file(const std::string& name) {
    return fmt::format("{}/tests/release/format-{}/{}",
                       core::environment("REDUX_REPOSITORY").value_or("."), GetParam().format,
                       name);
  }

  static std::map<std::string, std::string> checked_in() {
    std::map<std::string, std::string> files;
    for (const auto& entry : std::filesystem::directory_iterator(file("")))
      files[entry.path()] = core::read_file(entry.path()).value();
    return files;
  }

  void TearDown() override { EXPECT_TRUE(checked_in() == before) << "the files were changed"; }

  json with_no_gpu(const std::string& arguments) const { return run_json(arguments, "gpus=0"); }

  const std::map<std::string, std::string> before = checked_in();
  const std::string tuned = file("tuned.db");
  const std::string table = file("app.redux");
  const std::string winners_json = file("winners.json");
  const std::size_t winner_count = GetParam().winners;
};

INSTANTIATE_TEST_SUITE_P(Each, Format, testing::Values(Release{1, 13, 1, 0}, Release{2, 18, 2, 1}),
                         [](const auto& test) { return std::to_string(test.param.format); });

TEST_P(Format, FilesHaveEveryKindOfRecord) {
  for (const std::string& sqlite : {tuned, table}) {
    EXPECT_EQ(rows_in(sqlite, "sqlite_master WHERE type = 'table'"), 9 + GetParam().format);
    EXPECT_THAT(texts_in(sqlite, "SELECT '' || user_version FROM pragma_user_version"),
                testing::ElementsAre(std::to_string(GetParam().format)));
    EXPECT_EQ(rows_in(sqlite, "pragma_application_id WHERE application_id = 0x52445558"), 1);
    EXPECT_EQ(rows_in(sqlite, "devices WHERE arch = 90"), 1);
    EXPECT_EQ(rows_in(sqlite, "wins"), winner_count);
    EXPECT_EQ(rows_in(sqlite, "wins WHERE pinned AND time_us IS NULL"), 1);
    EXPECT_EQ(rows_in(sqlite, "operators"), GetParam().operators);
    EXPECT_GT(rows_in(sqlite, "cubins"), 0);
  }
  EXPECT_GT(rows_in(tuned, "trials WHERE final_us > 0"), 0);
  EXPECT_GT(rows_in(tuned, "ladder_steps WHERE time_us > 0"), 1);
  EXPECT_EQ(rows_in(table, "seal"), 1);
  EXPECT_EQ(json::parse(before.at(winners_json))["version"], GetParam().format);
}

TEST_P(Format, EveryRecordIsRead) {
  for (const std::string& sqlite : {tuned, table}) {
    const db::Contents contents = contents_of(sqlite);
    std::size_t trials = 0;
    std::size_t steps = 0;
    for (const db::TrialGroup& group : contents.trials) trials += group.trials.size();
    for (const db::Ladder& ladder : contents.ladders) steps += ladder.steps.size();
    EXPECT_EQ(trials, rows_in(sqlite, "trials"));
    EXPECT_EQ(steps, rows_in(sqlite, "ladder_steps"));
    EXPECT_EQ(contents.table.winners.size(), rows_in(sqlite, "wins"));
    EXPECT_EQ(contents.table.cubins.size(), rows_in(sqlite, "cubins"));
    EXPECT_EQ(contents.table.operators.size(), rows_in(sqlite, "operators"));
    EXPECT_EQ(contents.table.predictors.size(), GetParam().predictors);
    EXPECT_EQ(db::Database(sqlite, db::Access::read).is_sealed(), sqlite == table);
  }
}

TEST_P(Format, ConfigsAndKernelsKeepTheirKeys) {
  for (const std::string& text : texts_in(tuned, "SELECT json FROM configs"))
    EXPECT_EQ(core::to_json(core::parse_config(text)), text);

  const db::Table stored = contents_of(table).table;
  core::define_maps(stored.operators);
  std::set<std::string> needed;
  for (const db::Winner& winner : stored.winners) {
    const core::Problem problem = core::from_record(winner.problem).value();
    const core::Config config = core::parse_config(winner.config);
    needed.insert({kernel_name(problem, config), kernel_name(problem, stateless(config))});
  }
  EXPECT_THAT(texts_in(table, "SELECT kernel FROM cubins"),
              testing::UnorderedElementsAreArray(needed));
}

TEST_P(Format, ShowListsEveryWinner) {
  for (const std::string& source : {tuned, table, winners_json}) {
    const json shown = with_no_gpu("show --db " + source);
    EXPECT_EQ(winners_listed(shown["winners"]), winners_by_sql(tuned)) << source;
    EXPECT_EQ(shown["predictors"].size(), GetParam().predictors) << source;
  }
}

TEST_P(Format, ExportGivesTheSameJsonFromEachFile) {
  std::string expected = before.at(winners_json);
  expected.replace(expected.find("\"version\": ") + 11, 1, std::to_string(db::format_version));
  for (const std::string& source : {tuned, table, winners_json}) {
    with_no_gpu("export --db " + source + " -o " + folder / "again.json");
    EXPECT_EQ(core::read_file(folder / "again.json"), expected) << source;
  }
}

TEST_P(Format, ImportTakesEveryRecordOfADatabaseOrTable) {
  for (const std::string& source : {tuned, table}) {
    std::filesystem::remove(database);
    EXPECT_EQ(with_no_gpu("import " + source)["new_pins"].size(), 1);
    for (const char* rows : {"devices", "wins", "trials", "cubins", "operators", "ladder_steps"})
      EXPECT_EQ(count(rows), rows_in(source, rows)) << source << ": " << rows;

    const db::Contents original = contents_of(source);
    const db::Contents copy = contents_of(database);
    EXPECT_TRUE(copy.table.winners == original.table.winners) << source;
    EXPECT_TRUE(copy.table.cubins == original.table.cubins) << source;
    EXPECT_TRUE(copy.table.operators == original.table.operators) << source;
    EXPECT_TRUE(copy.table.predictors == original.table.predictors) << source;
    EXPECT_TRUE(copy.ladders == original.ladders) << source;
    EXPECT_TRUE(trials_by_problem(copy) == trials_by_problem(original)) << source;
  }
}

TEST_P(Format, ImportTakesEveryWinnerOfTheJsonWithItsTime) {
  EXPECT_EQ(with_no_gpu("import " + winners_json)["new_pins"].size(), 1);
  const db::Table original = contents_of(tuned).table;
  const db::Table copy = contents_of(database).table;
  EXPECT_TRUE(copy.winners == original.winners);
  EXPECT_TRUE(copy.operators == original.operators);
  EXPECT_TRUE(copy.predictors == original.predictors);
}

TEST_P(Format, ADatabaseKeepsEveryRecordWhenItIsWrittenTo) {
  core::replace_file(database, before.at(tuned));
  const db::Predictor added = predictor_of(f32_sum(1), {to_json(core::Config{})});
  write_table(database, {.predictors = {added}});
  const db::Contents original = contents_of(tuned);
  const db::Contents after = contents_of(database);
  EXPECT_THAT(after.table.predictors, testing::Contains(added));
  EXPECT_EQ(after.table.predictors.size(), GetParam().predictors + 1);
  EXPECT_TRUE(after.table.winners == original.table.winners);
  EXPECT_TRUE(after.table.cubins == original.table.cubins);
  EXPECT_TRUE(after.table.operators == original.table.operators);
  EXPECT_TRUE(after.ladders == original.ladders);
  EXPECT_TRUE(trials_by_problem(after) == trials_by_problem(original));
}

TEST_P(Format, ReportChartsEveryWinnerTrialAndLadder) {
  for (const std::string& source : {tuned, table, winners_json}) {
    const json receipt = with_no_gpu("report --db " + source + " -o " + folder / "report.html");
    EXPECT_EQ(receipt["winner_count"], winner_count) << source;
    EXPECT_EQ(receipt["trial_count"], source == tuned ? rows_in(tuned, "trials") : 0) << source;
    EXPECT_EQ(receipt["ladder_count"], source == tuned ? 1 : 0) << source;
  }
}

}  // namespace
}  // namespace redux::test
