// Inputs past the limits. The real redux-tune and libredux must name the limit, in little memory.
#include "db/limits.hpp"
#include "db/forms/json_size.hpp"

#include <sys/stat.h>

#include <redux/redux.hpp>

#include "db/forms/json.hpp"
#include "runtime/src/system/files.hpp"
#include "tests/tuner/command_test.hpp"
#include "tuner/parse/sizes.hpp"
#include "tuner/parse/workload.hpp"

namespace redux::test {
namespace {

std::string repeated(const std::string& piece, std::size_t count) {
  std::string text;
  while (count-- > 0) text += piece;
  return text;
}

class Limits : public CommandTest {
 protected:
  // With more memory than the promise, it would fail with other words. A sanitizer needs more.
  void expect_refusal(const std::string& arguments, const std::string& words) const {
    const std::string cap =
        REDUX_IS_SANITIZED ? "" : "prlimit --data=" + std::to_string(256 * limits::mib) + " env ";
    const Finished finished = Process(cap + command(arguments)).wait();
    EXPECT_THAT(finished.status, testing::AnyOf(1, 2)) << words;
    EXPECT_THAT(finished.err, testing::HasSubstr(words));
  }

  std::string file_with(const std::string& name, const std::string& text) const {
    core::replace_file(folder / name, text);
    return folder / name;
  }

  // A database of one winner, after this SQL.
  std::string altered(const std::string& sql) const {
    std::filesystem::remove(table);
    write_table(table, {{winner}, {{"kernel", 90, 13, "hash", 1, {1}}}});
    db::Connection(table, db::Access::write, {}).execute(sql);
    return table;
  }

  void expect_table_refusal(const std::string& file, const std::string& words) const {
    expect_refusal("show --db " + file, words);
    expect_refusal("import " + file, words);
    EXPECT_THAT([&] { Library({file}, {.isolated = true}); }, throws_with<redux::Error>(words));
  }

  // Starts a statement that has the numbers `n` from 1 to one past the limit.
  static std::string numbers_past(const limits::Limit& limit) {
    return fmt::format(
        "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT {}) ",
        limit.most + 1);
  }

  const std::string endless =
      "WITH RECURSIVE numbers(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers) "
      "SELECT max(n) FROM numbers";
  const std::string table = folder / "table.db";
  const db::Winner winner = winner_of(f32_sum(1000), {});
};

TEST_F(Limits, HoldForFlags) {
  expect_refusal("--dry-run --sizes 1..2^52:x1.001", limits::sizes.refusal());
  expect_refusal("--dry-run --sizes 1" + repeated(",1..1e3:x1.001", 5000), limits::sizes.refusal());
  expect_refusal("--dry-run --segments 1:1" + repeated(",1:1", 10'000),
                 limits::list_items.refusal());
  expect_refusal("--dry-run --shapes 2" + repeated("x1", 64), limits::dimensions.refusal());
  expect_refusal("--dry-run --ops every --dtypes every --sizes 1..1e6:x1.001",
                 limits::run_problems.refusal());
}

TEST_F(Limits, HoldForEndlessFiles) {
  std::filesystem::create_symlink("/dev/zero", folder / "zero.json");
  expect_refusal("import " + folder / "zero.json", limits::json_file.refusal());
  expect_refusal("--dry-run --workload /dev/zero", limits::workload_file.refusal());
  expect_refusal("--dry-run --op-file /dev/zero", limits::operator_source.refusal());
  ASSERT_EQ(mkfifo((folder / "pipe").c_str(), 0600), 0);
  expect_table_refusal(folder / "pipe", "is a pipe or a device");
  expect_table_refusal("/dev/zero", "is a pipe or a device");
}

TEST_F(Limits, HoldForAnOperator) {
  const std::string source = "struct Operator {};" + std::string(limits::operator_source.most, ' ');
  EXPECT_THAT([&] { define_operator(source); },
              throws_with<redux::Error>(limits::operator_source.refusal()));
}

TEST_F(Limits, HoldForWorkloads) {
  const std::string header = "op,dtype,size\n";
  std::string ranges;
  for (int i = 1; i <= 99; ++i) ranges += fmt::format("sum,f32,{}e6..1e9:x1.001\n", i);
  std::string columns;
  for (int i = 0; i <= 10'000; ++i) columns += ",c" + std::to_string(i);
  const std::vector<std::pair<std::string, limits::Limit>> texts = {
      {header + std::string(1'000'000, '\n'), limits::workload_lines},
      {header + repeated("sum,f32,1..1e3:x1.001\n", 1001), limits::workload_entries},
      {header + ranges, limits::run_problems},
      {header + std::string(30 * limits::mib, ','), limits::workload_row},
      {header + "sum,f32,\"" + repeated("a note\n", 20'000) + "\"", limits::workload_row},
      {repeated("A title\n", 20'000) + header, limits::workload_titles},
      {"op,dtype,size" + columns, limits::list_items},
      {"\xff\xfe" + std::string(limits::utf16_file.most, 'a'), limits::utf16_file}};
  for (const auto& [text, limit] : texts) {
    expect_refusal("--dry-run --workload " + file_with("w.csv", text), limit.refusal());
  }
}

TEST_F(Limits, AdmitAFullRecordAndLongRunsOfEmptyRows) {
  std::string text = "op,dtype,size\n" + std::string(800'000, '\n');
  for (int size = 1; size <= 100'000; ++size) text += fmt::format("sum,f32,{}\n", size);
  EXPECT_EQ(tuner::parse_workload(text, REDUX_MODE_REPEATABLE, REDUX_INPUT_COLD).problems.size(),
            100'000);
  EXPECT_EQ(tuner::parse_sizes("1..1000:x1.001").size(), 1000);
}

TEST_F(Limits, HoldForJson) {
  const auto json_with = [&](const std::string& from, const std::string& to) {
    std::string text = db::winners_json({{winner}, {}, {{"name", "source"}}});
    return text.replace(text.find(from), from.size(), to);
  };
  const std::vector<std::pair<std::string, limits::Limit>> texts = {
      {"/* \" */ // \"\n" + std::string(33, '['), limits::json_nesting},
      {"[" + repeated("0,", limits::json_values.most) + "0]", limits::json_values},
      {json_with("H100", std::string(300, 'a')), limits::name},
      {json_with("H100", repeated("\\u00e9", 150)), limits::name},
      {json_with("\"multipass\"", "[" + repeated("0,", 512) + "0]"), limits::config},
      {json_with("\"devices\": [", "\"devices\": [" + repeated("{},", limits::devices.most)),
       limits::devices},
      {json_with("\"winners\": [", "\"winners\": [" + repeated("{},", limits::winners.most)),
       limits::winners},
      {json_with("\"operators\": {",
                 "\"operators\": {" + repeated("\"a\":0,", limits::operators.most)),
       limits::operators},
      {json_with("source", std::string(2 * limits::mib, 'a')), limits::operator_source}};
  for (const auto& [text, limit] : texts) {
    expect_refusal("import " + file_with("w.json", text), limit.refusal());
    // Before any parsing, which in a large file would take seconds.
    EXPECT_THAT([&written = text] { db::check_json_size(written); },
                throws_with<std::invalid_argument>(limit.refusal()));
  }
}

TEST_F(Limits, HoldForRecords) {
  const std::vector<std::pair<std::string, limits::Limit>> changes = {
      {numbers_past(limits::winners) +
           "REPLACE INTO wins SELECT 1, n, 1, 1, 0, 1, 0, 0 FROM numbers",
       limits::winners},
      {numbers_past(limits::devices) +
           "INSERT INTO devices SELECT NULL, n, 90, 1, 1, 1, 0 FROM numbers",
       limits::devices},
      {numbers_past(limits::operators) + "INSERT INTO operators SELECT n, '' FROM numbers",
       limits::operators},
      {"UPDATE devices SET name = hex(zeroblob(129))", limits::name},
      {"UPDATE configs SET json = hex(zeroblob(513))", limits::config},
      {"INSERT INTO operators VALUES ('a', hex(zeroblob(600000)))", limits::operator_source}};
  for (const auto& [sql, limit] : changes) expect_table_refusal(altered(sql), limit.refusal());

  std::filesystem::resize_file(altered(""), limits::database_file.most + 4096);  // with a hole
  expect_table_refusal(table, limits::database_file.refusal());
}

TEST_F(Limits, HoldInAFileSoLargeThatItIsSkimmedFirst) {
  const std::string padding = "CREATE TABLE notes AS SELECT zeroblob(30000000);";
  EXPECT_THAT(db::Database(altered(padding), db::Access::read).table().winners,
              testing::ElementsAre(winner));
  expect_table_refusal(altered(padding + "UPDATE problems SET op = hex(zeroblob(129))"),
                       limits::name.refusal());
}

TEST_F(Limits, KeepAWriterFromStoringWhatCouldNotBeRead) {
  db::Table many;
  for (std::size_t i = 0; i <= limits::operators.most; ++i)
    many.operators.push_back({std::to_string(i), ""});
  const db::Table large{
      {}, {{"k", 90, 13, "hash", 1, std::vector<std::uint8_t>(limits::value.most + 1)}}};
  altered("");
  EXPECT_THAT([&] { write_table(table, many); },
              throws_with<db::Error>(limits::operators.refusal()));
  EXPECT_THAT([&] { write_table(table, large); }, throws_with<db::Error>(limits::value.refusal()));
  EXPECT_THAT(db::Database(table, db::Access::read).table().winners, testing::ElementsAre(winner));
}

TEST_F(Limits, HoldForASchema) {
  for (const int count : {200, 1000}) {
    std::string views = "BEGIN;";
    for (int i = 0; i < count; ++i) views += fmt::format("CREATE VIEW v{} AS SELECT 1;", i);
    expect_table_refusal(altered(views + "COMMIT"), limits::schema_entries.refusal());
  }
  expect_table_refusal(altered("CREATE VIEW v AS SELECT '" + std::string(9000, 'a') + "'"),
                       limits::definition.refusal());
}

TEST_F(Limits, RefuseRecordsThatSqlWouldCompute) {
  expect_table_refusal(altered("DROP TABLE seal; CREATE VIEW seal(checksum) AS " + endless),
                       "a view stands in the place");
  expect_table_refusal(
      altered("DROP TABLE seal; CREATE TABLE seal (n, checksum AS (length(hex(zeroblob(n)))))"),
      "has a generated column");
}

TEST_F(Limits, LeaveAUsersOwnSqlInPlaceAndNeverRunIt) {
  database = altered(
      "CREATE TABLE notes (text); CREATE INDEX by_length ON configs (length(json));"
      "CREATE VIEW mine AS " +
      endless +
      ";"
      "CREATE TRIGGER spin BEFORE INSERT ON wins BEGIN " +
      endless + "; END; ANALYZE");
  const std::string json = db::winners_json({{winner_of(f32_sum(2000), {})}});
  EXPECT_EQ(run_json("import " + file_with("w.json", json))["new_winner_count"], 1);
  EXPECT_EQ(count("sqlite_master WHERE name IN ('notes', 'by_length', 'mine', 'spin')"), 4);
}

TEST_F(Limits, RefuseNumbersThatNoGpuGives) {
  for (const char* sql :
       {"UPDATE devices SET sm_count = 1 << 30", "UPDATE devices SET sm_count = -1",
        "UPDATE wins SET time_us = 'soon'", "UPDATE wins SET noise_us = 1e999"}) {
    expect_table_refusal(altered(sql), "a winner is damaged");
  }
}

}  // namespace
}  // namespace redux::test
