// Table files, the forms that winners are exported in, and merging.
#include <random>

#include "db/forms/csv.hpp"
#include "db/forms/json.hpp"
#include "db/forms/source.hpp"
#include "db/merge.hpp"
#include "runtime/src/system/files.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/scratch.hpp"
#include "tuner/parse/winner.hpp"

namespace redux::test {
namespace {

db::Table sample_table() {
  db::Table table{{winner_of(f32_sum(1000), {}), winner_of(f32_sum(2000), {.block_size = 64})},
                  {{"kernel", 90, 13, "hash", 1, std::vector<std::uint8_t>(6000, 7)}}};
  table.winners[1].pinned = true;
  table.winners[1].timing.reset();
  table.winners[1].toolchain = {};
  table.predictors = {predictor_of(f32_sum(1), {"bytes <= 4096", to_json(core::Config{}),
                                                to_json(core::Config{.block_size = 64})})};
  return table;
}

db::Table read_image(const std::string& image) {
  return db::Database("t.redux", image).require_filled().table();
}

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  return text.replace(text.find(from), from.size(), to);
}

TEST(TableImage, KeepsEverythingAndIgnoresTheOrderOfItsRecords) {
  db::Table table = sample_table();
  const std::string image = db::table_image(table);
  EXPECT_EQ(read_image(image).winners, table.winners);
  EXPECT_EQ(read_image(image).cubins, table.cubins);
  EXPECT_EQ(read_image(image).predictors, table.predictors);
  std::ranges::reverse(table.winners);
  EXPECT_TRUE(db::table_image(table) == image);
}

TEST(TableImage, IsRefusedWhenCutShortAnywhere) {
  const std::string image = db::table_image(sample_table());
  for (std::size_t length = 0; length < image.size(); length += 256) {
    for (const std::size_t cut : {length, length + 255}) {
      ASSERT_THAT([&] { read_image(image.substr(0, cut)); }, throws_with<db::Error>("t.redux: "))
          << cut;
    }
  }
}

// Most of a small file is unused space, where a change is harmless.
TEST(TableImage, NeverReadsDifferentlyAfterABitFlips) {
  const db::Table table = sample_table();
  std::string image = db::table_image(table);
  int refusals = 0;
  for (std::size_t at = 0; at < image.size(); ++at) {
    if (image[at] == 0 && at % 4096 > 100) continue;
    image[at] = char(image[at] ^ (1 << at % 8));
    try {
      const db::Table read = read_image(image);
      ASSERT_TRUE(read.winners == table.winners && read.cubins == table.cubins &&
                  read.predictors == table.predictors)
          << at;
    } catch (const db::Error&) {
      ++refusals;
    }
    image[at] = char(image[at] ^ (1 << at % 8));
  }
  EXPECT_GT(refusals, 6000);
}

TEST(TableImage, IsADatabaseThatCanBeTunedInto) {
  const ScratchFolder folder;
  core::replace_file(folder / "t.redux", db::table_image(sample_table()));
  db::Database database(folder / "t.redux", db::Access::write);
  EXPECT_TRUE(database.is_sealed());
  database.store(db::Table{{winner_of(f32_sum(2000), {}), winner_of(f32_sum(3000), {})}, {}});
  EXPECT_FALSE(database.is_sealed());
  ASSERT_EQ(database.table().winners.size(), 3);
  EXPECT_EQ(database.table().winners[1], sample_table().winners[1]);  // the pin
}

TEST(TableImage, MayBeTheBytesOfAFileInWalMode) {
  const ScratchFolder folder;
  write_table(folder / "t.db", sample_table());
  db::Connection(folder / "t.db", db::Access::write, {}).execute("PRAGMA journal_mode = WAL");
  EXPECT_EQ(read_image(core::read_file(folder / "t.db").value()).winners, sample_table().winners);
}

TEST(WinnersJson, ReadsBackAsItWasWritten) {
  std::vector<db::Winner> winners = sample_table().winners;
  winners.push_back(winner_of(f32_sum(7), {}, {"Zoë's \"GPU\"\n", 120, 1, 2, 3, 0.1}));
  EXPECT_EQ(db::parse_winners("w.json", db::winners_json({winners})).winners, winners);
  EXPECT_THAT(db::parse_winners("w.json", db::winners_json({})).winners, testing::IsEmpty());
}

TEST(WinnersJson, KeepsPredictorsAndNamesAStepThatIsWrong) {
  const std::string json = db::winners_json(sample_table());
  EXPECT_EQ(db::parse_winners("w.json", json, tuner::vet()).predictors, sample_table().predictors);
  EXPECT_THAT(
      [&] { db::parse_winners("w.json", replaced(json, "bytes <=", "bytes <"), tuner::vet()); },
      throws_with<db::Error>("predictor 1: step 1: write a config, or a question"));
}

TEST(WinnersJson, TakesAnEditedWinnerAsAPinWithNoTime) {
  const std::string json = db::winners_json(sample_table());
  for (const auto& [from, to] : {std::pair("\"block_size\":256", "\"block_size\":128"),
                                 std::pair("\"size\":1000", "\"size\":1.5e3")}) {
    const db::Winner edited = db::parse_winners("w.json", replaced(json, from, to)).winners.front();
    EXPECT_TRUE(edited.pinned);
    EXPECT_EQ(edited.timing, std::nullopt);
  }
  const db::Winner held =
      db::parse_winners("w.json", replaced(json, "\"pinned\":false", "\"pinned\":true"))
          .winners.front();
  EXPECT_TRUE(held.pinned);
  EXPECT_EQ(held.timing, sample_table().winners[0].timing);
}

TEST(WinnersJson, TakesAnotherSpellingAsNoEdit) {
  const std::string json = db::winners_json(sample_table());
  for (const auto& [from, to] :
       {std::pair("multipass", "MultiPass"), std::pair("\"sum\"", "\"SUM\""),
        std::pair("\"f32\"", "\"float32\""), std::pair(":256", ":256.0")}) {
    EXPECT_EQ(db::parse_winners("w.json", replaced(json, from, to), tuner::vet()).winners,
              sample_table().winners)
        << to;
  }
}

TEST(WinnersJson, IsNotWrittenWithASourceThatItWouldChange) {
  db::Table table = sample_table();
  table.operators = {{"user_1", "// caf\xe9"}};
  EXPECT_THAT([&] { db::winners_json(table); },
              throws_with<std::invalid_argument>("the source of user_1, which is not UTF-8"));
}

TEST(WinnersJson, NamesWhatIsWrong) {
  const std::string json = db::winners_json(sample_table());
  const std::vector<std::pair<std::string, std::string>> messages = {
      {json.substr(0, 300), "w.json: not valid JSON: parse error at line 13"},
      {"[]", "not what `redux-tune export` writes"},
      {std::string(1000, '['), "nested too deeply"},
      {replaced(json, "\"version\": 2", "\"version\": 3"), "upgrade redux"},
      {replaced(json, "\"arch\": 90", "\"arch\": \"sm_90\""), "device 1: arch is \"sm_90\""},
      {replaced(json, "\"pinned\"", "\"pined\""),
       "winner 1 (sum f32 repeatable 1000): pined is not"},
      {replaced(json, "\"pinned\":false", "\"pinned\":\"yes\""), "use true or false"},
      {replaced(json, "\"size\":1000", "\"size\":-1"), "size is -1"},
      {replaced(json, "\"op\":\"sum\",", ""), "the field op is missing"},
      {replaced(json, "\"unroll\":4", "\"unroll\":4,\"unroll\":2"), "unroll stands twice"},
  };
  for (const auto& message : messages) {
    EXPECT_THAT([&] { db::parse_winners("w.json", message.first); },
                throws_with<db::Error>(message.second));
  }
}

TEST(WinnersCsv, KeepsNamesAsText) {
  const auto cell_for = [](const std::string& name) {
    const std::string csv = db::winners_csv({{winner_of(f32_sum(1), {}, {name, 90})}}, {});
    const std::size_t start = csv.find('\n') + 1;
    return csv.substr(start, csv.find(",90,") - start);
  };
  EXPECT_EQ(cell_for("H100-80GB"), "H100-80GB");
  EXPECT_EQ(cell_for("=1+1"), "'=1+1");
  EXPECT_EQ(cell_for(" @A1"), " '@A1");
  EXPECT_EQ(cell_for("a,\"b\"\nc"), "\"a,\"\"b\"\"\nc\"");
  EXPECT_EQ(cell_for("a;-1\t+2"), "\"a;'-1\t'+2\"");
}

TEST(TableSource, HasNoByteOfTheTableAsItIs) {
  EXPECT_THAT(db::string_literal(std::string("\"*/\n\\7\0\xff", 8)),
              R"("\42\52\57\12\134\67\0\377")");
}

class Merging : public testing::Test {
 protected:
  static db::Winner winner(int block_size, double time_us, const std::string& templates = "hash") {
    db::Winner made = winner_of(f32_sum(1000), {.block_size = block_size});
    made.timing->time_us = time_us;
    made.toolchain.templates = templates;
    return made;
  }

  const db::Release release{"hash", "test"};
};

TEST_F(Merging, PrefersPinnedThenFreshThenCleanThenFastInAnyOrder) {
  std::vector<db::Winner> ranked = {winner(64, 9, "old"), winner(128, 5), winner(160, 5),
                                    winner(96, 6),        winner(192, 1), winner(224, 1, "old")};
  ranked[0].pinned = true;
  ranked[4].timing->disturbed = true;
  std::mt19937 random(1);
  for (; !ranked.empty(); ranked.erase(ranked.begin())) {
    std::vector<db::Contents> files;
    for (const db::Winner& one : ranked) files.insert(files.end(), 2, {{{one}, {}}, {}});
    for (int i = 0; i < 10; ++i) {
      std::ranges::shuffle(files, random);
      ASSERT_THAT(db::unite(files, release).table.winners, testing::ElementsAre(ranked.front()));
    }
  }
}

TEST_F(Merging, PrefersAFreshPredictorAndThenOneOfMoreShapes) {
  std::vector ranked(3, sample_table().predictors.front());
  ranked[1].score.fitted_shapes = 40;
  ranked[2].score.fitted_shapes = 1000;
  ranked[2].toolchain.templates = "old";
  for (; !ranked.empty(); ranked.erase(ranked.begin())) {
    std::vector<db::Contents> files;
    for (const db::Predictor& one : ranked) files.insert(files.begin(), {{.predictors = {one}}});
    EXPECT_THAT(db::unite(files, release).table.predictors, testing::ElementsAre(ranked.front()));
  }
}

TEST_F(Merging, UnitesTrialsAndCubins) {
  const db::Winner key = winner(64, 1);
  const auto file = [&](const std::vector<db::Trial>& trials, const std::string& templates) {
    return db::Contents{{{}, {{"k", 90, 13, templates, 1, {1}}}},
                        {{key.device, key.problem, key.toolchain, trials}}};
  };
  const db::Contents first = file({{"a", "ok"}, {"b", "ok"}}, "hash");
  const db::Contents both = db::unite({file({{"b", "wrong"}, {"c", "ok"}}, "a"), first}, release);
  ASSERT_EQ(both.trials.size(), 1);
  EXPECT_EQ(both.trials[0].trials,
            (std::vector<db::Trial>{{"a", "ok"}, {"b", "wrong"}, {"c", "ok"}}));
  EXPECT_EQ(both.table.cubins, first.table.cubins);
  EXPECT_THAT(db::news(both, first).table.cubins, testing::IsEmpty());
  EXPECT_EQ(db::news(both, first).trials.size(), 1);
}

}  // namespace
}  // namespace redux::test
