#include "db/bounds.hpp"

#include <string>
#include <utility>
#include <vector>

#include "db/schema.hpp"

namespace redux::db {
namespace {

// Of the tables or of the indexes, but for the virtual ones.
std::vector<std::string> names_of(Connection& connection, const std::string& type) {
  std::vector<std::string> names;
  Statement row = connection.query(
      "SELECT quote(name) FROM sqlite_master WHERE lower(type) = ? AND rootpage != 0", type);
  while (row.next()) row.read(names.emplace_back());
  return names;
}

void check_cubin_lengths(Connection& connection) {
  // SQLite knows the length of a blob without reading it.
  Statement row = connection.query(R"sql(
      SELECT CASE typeof(image) WHEN 'blob' THEN length(image)
             ELSE length(CAST(image AS BLOB)) END FROM cubins)sql");
  for (std::size_t total = 0, length = 0; row.next();) {
    row.read(length);
    connection.enforce(limits::value, length);
    connection.enforce(limits::cubin_bytes, total += length);
  }
}

// Not by count(*), which has no end where damage has made pages share their children. And by the
// table itself, for which a damaged index could not speak.
void check_count(Connection& connection, const std::string& table, const limits::Limit& limit) {
  const std::string row_too_many = "SELECT 1 FROM " + table + " NOT INDEXED LIMIT 1 OFFSET ?";
  if (connection.query(row_too_many, limit.most).next())
    throw Error(connection.file(), limit.refusal());
}

}  // namespace

void check_stored(Connection& connection) {
  Statement view = connection.query(R"sql(
      SELECT 1 FROM sqlite_master WHERE type = 'view' AND name IN ('devices', 'problems', 'configs',
        'toolchains', 'trials', 'wins', 'cubins', 'operators', 'ladder_steps', 'seal',
        'redux_predictors'))sql");
  if (view.next())
    throw Error(connection.file(), "a view stands in the place of a table of redux's");

  for (const std::string& table : names_of(connection, "table")) {
    for (Statement column = connection.query("PRAGMA table_xinfo(" + table + ")"); column.next();) {
      constexpr int computed_on_reading = 2;
      if (column.integer("hidden") == computed_on_reading) {
        throw Error(connection.file(),
                    "the table " + table + " has a generated column; make that a view instead");
      }
    }
  }
}

bool has_computed_index(Connection& connection) {
  for (const std::string& table : names_of(connection, "table")) {
    for (Statement index = connection.query("PRAGMA index_list(" + table + ")"); index.next();) {
      if (index.integer("partial") != 0) return true;
    }
  }
  for (const std::string& index : names_of(connection, "index")) {
    for (Statement key = connection.query("PRAGMA index_xinfo(" + index + ")"); key.next();) {
      constexpr int expression = -2;
      if (key.integer("cid") == expression) return true;
    }
  }
  return false;
}

void check_counts(Connection& connection) {
  for (const auto& [table, limit] : {std::pair<std::string, limits::Limit>{"wins", limits::winners},
                                     {"problems", limits::problems},
                                     {"configs", limits::configs},
                                     {"devices", limits::devices},
                                     {"toolchains", limits::toolchains},
                                     {"cubins", limits::cubins},
                                     {"operators", limits::operators}}) {
    check_count(connection, table, limit);
  }
  if (keeps_predictors(connection)) check_count(connection, "redux_predictors", limits::predictors);
  check_cubin_lengths(connection);
}

}  // namespace redux::db
