// A table or database, from bytes in memory to a launch. An input is either a file's bytes, or
// edits to be made to one through SQL. The file then stays whole, and having no seal, it takes any
// value as far as lookup.
#include <algorithm>

#include "db/database.hpp"
#include "db/reader.hpp"
#include "db/schema.hpp"
#include "db/writer.hpp"
#include "runtime/src/select/lookup.hpp"
#include "tests/fuzz/reader.hpp"
#include "tests/fuzz/samples.hpp"
#include "tuner/parse/text.hpp"

namespace redux::fuzz {
namespace {

// With small pages, so that a mutation seldom falls on unused space.
std::string sample_image(bool is_sealed) {
  std::string image;
  db::Connection connection("seed", db::MemoryFile{{}, &image});
  connection.execute("PRAGMA page_size = 512");
  db::migrate(connection);
  const db::Table table = sample_table();
  const auto& [device, problem, config, toolchain, timing, pinned] = table.winners.front();
  db::Writer writer(connection);
  writer.put(table);
  writer.put(db::TrialGroup{device, problem, toolchain, {{config, "ok", "", timing, timing}}});
  writer.put(db::Ladder{device, problem, toolchain, {{"1", "modulo", "ok", "", 256, timing}}});
  writer.commit(is_sealed ? std::optional(db::seal_of(table)) : std::nullopt);
  return image;
}

const std::string& unsealed_image() {
  static const std::string image = sample_image(/*is_sealed=*/false);
  return image;
}

struct Column {
  std::string table;
  std::string name;
  std::string value;  // in some row
};

std::vector<Column> list_columns() {
  db::Connection connection("seed", db::MemoryFile{unsealed_image()});
  std::vector<Column> columns;
  db::Statement row = connection.query(R"sql(
      SELECT t.name, c.name FROM sqlite_master AS t, pragma_table_info(t.name) AS c
      WHERE t.type = 'table' AND t.name != 'seal')sql");
  while (row.next()) {
    auto& [table, name, value] = columns.emplace_back();
    row.read(table, name);
    db::Statement cell = connection.query(fmt::format("SELECT max({}) FROM {}", name, table));
    if (cell.next()) cell.read(value);
  }
  return columns;
}

const std::vector<Column>& all_columns() {
  static const std::vector<Column> columns = list_columns();
  return columns;
}

// In each line, the first byte picks a column, and the rest is its value in every row that may
// have it.
std::string edited_image(std::string_view edits) {
  std::string image = unsealed_image();
  db::Connection connection("edited", db::MemoryFile{image, &image});
  connection.execute("PRAGMA ignore_check_constraints = ON");
  std::vector<std::string_view> lines = tuner::split(edits, "\n");
  lines.resize(std::min<std::size_t>(lines.size(), 16));
  for (const std::string_view line : lines) {
    if (line.empty()) continue;
    const Column& column = all_columns()[std::uint8_t(line[0]) % all_columns().size()];
    const std::string sql =
        fmt::format("UPDATE OR IGNORE {} SET {} = {}", column.table, column.name,
                    column.name == "id" ? "CAST(? AS INTEGER)" : "?");
    connection.query(sql, std::string(line.substr(1))).next();
  }
  return image;
}

std::vector<std::string> table_seeds() {
  std::vector<std::string> seeds = {unsealed_image(), sample_image(/*is_sealed=*/true)};
  const std::size_t count = all_columns().size();
  for (std::size_t i = 0; i < count; ++i) {
    const Column& column = all_columns()[i];
    if (!column.name.ends_with("id")) seeds.push_back(char(count + i) + column.value + "\n");
  }
  return seeds;
}

void check_lookup(const db::Table& table) {
  core::Catalog catalog;
  catalog.add("t.redux", table);
  for (const core::Series& series : catalog.series()) {
    const core::Lookup lookup(catalog, series.problem, series.device);
    for (const core::Entry& entry : series.entries) {
      require(lookup.choose(entry.shape).match == REDUX_MATCH_SAME_SHAPE, "a winner is found");
      core::Shape shorter = entry.shape;
      shorter.length = shorter.length / 3 + 1;
      for (const core::Shape& shape : {entry.shape, shorter}) {
        const core::Config config = lookup.choose(shape).config;
        require(!core::objection(config, series.problem.at(shape)), "a choice is valid");
        check_launchable(config, series.problem.at(shape), series.device.sm_count);
      }
    }
  }
}

bool check_table(std::string_view input) {
  const std::string image = input.starts_with("SQLite") ? std::string(input) : edited_image(input);
  const auto open = [&] { return db::Database("t.redux", image); };
  const auto table = unless_refused("t.redux", [&] { return open().require_filled().table(); });
  const auto contents =
      unless_refused("t.redux", [&] { return open().require_filled().contents(); });
  require(!contents || (table && contents->table.winners == table->winners),
          "the library reads what an import does");
  if (!table) return false;
  check_lookup(*table);
  // That takes half the time, and most mutations leave the records as they were.
  static const db::Table seed = sample_table();
  if (!is_same(*table, seed)) check_storable(*table);
  return true;
}

}  // namespace

const Reader tables{table_seeds, check_table};

}  // namespace redux::fuzz
