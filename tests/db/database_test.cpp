// Storing and reading records, and files that are not what they should be.
#include <thread>

#include "db/schema.hpp"
#include "runtime/src/system/files.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/scratch.hpp"

namespace redux::test {
namespace {

using db::Access;
using db::Database;

class DatabaseTest : public testing::Test {
 protected:
  void execute(const std::string& sql) { db::Connection(file, Access::write, {}).execute(sql); }

  // Neither reading nor writing accepts the file, or changes it.
  void expect_refused(const std::string& words) {
    const auto before = core::read_file(file);
    for (const Access access : {Access::read, Access::write}) {
      const auto open = [&] { Database(file, access).table(); };
      EXPECT_THAT(open, throws_with<db::Error>(words));
      EXPECT_THAT(open, throws_with<db::Error>(file));
    }
    EXPECT_EQ(core::read_file(file), before);
  }

  ScratchFolder folder;
  std::string file = folder / "redux.db";
  db::Winner winner = winner_of(f32_sum(1000), {});
  db::Cubin cubin{"kernel", 90, 13, "hash", 1, {0, 1, 2, 255}};
};

TEST_F(DatabaseTest, KeepsWinnersAndCubins) {
  write_table(file, {{winner}, {cubin}});
  const db::Table table = Database(file, Access::read).table();
  ASSERT_EQ(table.winners.size(), 1);
  EXPECT_EQ(table.winners[0].device, winner.device);
  EXPECT_EQ(table.winners[0].device.peak_gbs, 3352);
  EXPECT_EQ(table.winners[0].problem, winner.problem);
  EXPECT_EQ(table.winners[0].config, winner.config);
  EXPECT_EQ(table.winners[0].toolchain, winner.toolchain);
  EXPECT_EQ(table.winners[0].timing, winner.timing);
  ASSERT_EQ(table.cubins.size(), 1);
  EXPECT_EQ(table.cubins[0].image, cubin.image);
}

TEST_F(DatabaseTest, HasOneWinnerForAProblemAndDevice) {
  write_table(file, {{winner}, {}});
  winner.config = "{}";
  write_table(file, {{winner}, {}});
  db::Connection connection(file, Access::read, {});
  EXPECT_EQ(connection.query("SELECT count(*) FROM winners").scalar(), 1);
  EXPECT_EQ(connection.query("SELECT size FROM winners WHERE config = '{}'").scalar(), 1000);
}

TEST_F(DatabaseTest, GivesOnlyTheTrialsOfTheSameToolchain) {
  Database database(file, Access::write);
  const std::vector<db::Trial> trials = {
      {"a", "ok", "", db::Timing{3, 0.5, true}, {}, {40, 128, 0.5}},
      {"b", "hung", "why", {}, {}, {}}};
  database.store({winner.device, winner.problem, winner.toolchain, trials});

  const auto read = database.trials(winner.device, winner.problem, winner.toolchain);
  ASSERT_EQ(read.size(), 2);
  EXPECT_EQ(read[0].screen, trials[0].screen);
  EXPECT_EQ(read[0].final, std::nullopt);
  EXPECT_EQ(read[0].resources.registers, 40);
  EXPECT_EQ(read[1].detail, "why");
  ++winner.toolchain.driver;
  EXPECT_THAT(database.trials(winner.device, winner.problem, winner.toolchain), testing::IsEmpty());
}

TEST_F(DatabaseTest, KeepsEveryTrialOfSeveralWriters) {
  const auto write = [&](int writer) {
    Database database(file, Access::write);
    for (int i = 0; i < 10; ++i) {
      const std::vector<db::Trial> trial = {{std::to_string(100 * writer + i), "ok"}};
      database.store({winner.device, winner.problem, winner.toolchain, trial});
    }
  };
  std::vector<std::jthread> writers(4);
  for (int i = 0; i < 4; ++i) writers[i] = std::jthread(write, i);
  writers.clear();
  EXPECT_EQ(
      Database(file, Access::read).trials(winner.device, winner.problem, winner.toolchain).size(),
      40);
}

TEST_F(DatabaseTest, KeepsWhatTheUserDidToAPinSinceItWasRead) {
  db::Winner read = winner;
  read.pinned = true;
  db::Winner changed = winner_of(f32_sum(1000), {.block_size = 128});
  changed.pinned = true;
  Database database(file, Access::write);
  for (const db::Winner& users : {winner, changed}) {
    database.update([&](const db::Contents&) { return db::Contents{{{users}, {}}}; });
    database.store(db::Table{{read}, {}});
    EXPECT_THAT(database.table().winners, testing::ElementsAre(users));
  }
  database.drop(read);
  EXPECT_THAT(database.table().winners, testing::ElementsAre(changed));
  database.drop(changed);
  EXPECT_THAT(database.table().winners, testing::IsEmpty());
}

TEST_F(DatabaseTest, LeavesTheUsersRowsThatReferToAWinner) {
  write_table(file, {{winner}, {}});
  execute(
      "CREATE TABLE notes (d, p, FOREIGN KEY (d, p) REFERENCES wins ON DELETE CASCADE);"
      "INSERT INTO notes SELECT device_id, problem_id FROM wins");
  write_table(file, {{winner}, {}});
  EXPECT_EQ(db::Connection(file, Access::read, {}).query("SELECT count(*) FROM notes").scalar(), 1);
}

TEST_F(DatabaseTest, HasAViewThatTellsModelsOfOneNameApart) {
  db::Winner other = winner;
  other.device.memory_gib = 40;
  write_table(file, {{winner, other}, {}});
  db::Connection connection(file, Access::read, {});
  EXPECT_EQ(connection.query("SELECT count(*) FROM winners WHERE memory_gib = 40").scalar(), 1);
}

TEST_F(DatabaseTest, StoresAllOfATableOrNone) {
  db::Winner timeless = winner_of(f32_sum(2000), {});
  timeless.timing = db::Timing{};
  EXPECT_THROW(write_table(file, {{winner, timeless}, {}}), db::Error);
  EXPECT_THAT(Database(file, Access::read).table().winners, testing::IsEmpty());
}

TEST_F(DatabaseTest, ReadsAnEmptyFileAsEmpty) {
  core::replace_file(file, "");
  EXPECT_THAT(Database(file, Access::read).table().winners, testing::IsEmpty());
}

TEST_F(DatabaseTest, RefusesANewerFile) {
  write_table(file, {{winner}, {}});
  execute("PRAGMA user_version = " + std::to_string(db::format_version + 1));
  expect_refused("upgrade redux");
}

TEST_F(DatabaseTest, RefusesAnotherProgramsDatabase) {
  execute("CREATE TABLE notes (text)");
  expect_refused("not one of redux's");
}

TEST_F(DatabaseTest, RefusesAFileOfAnotherKind) {
  core::replace_file(file, std::string(2000, 'x'));
  expect_refused("not a redux database");
}

TEST_F(DatabaseTest, RefusesATruncatedFile) {
  write_table(file, {{winner}, {cubin}});
  std::filesystem::resize_file(file, std::filesystem::file_size(file) / 2);
  expect_refused("damaged or cut short");
}

TEST_F(DatabaseTest, RefusesADamagedCubin) {
  write_table(file, {{winner}, {cubin}});
  execute("UPDATE cubins SET image = x'00'");
  expect_refused("the kernel kernel is damaged");
}

TEST_F(DatabaseTest, NamesABadPath) {
  EXPECT_THAT([&] { Database(file, Access::read); }, throws_with<db::Error>("no such file"));
  EXPECT_THAT([&] { Database(folder / "", Access::write); }, throws_with<db::Error>("is a folder"));
  core::replace_file(file, "");
  EXPECT_THAT([&] { Database(file + "/x.db", Access::write); },
              throws_with<db::Error>("cannot create its folder"));
}

}  // namespace
}  // namespace redux::test
