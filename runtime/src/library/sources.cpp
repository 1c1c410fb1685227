#include "runtime/src/library/sources.hpp"

#include <chrono>

#include "db/database.hpp"
#include "db/shell.hpp"
#include "runtime/src/library/embedded_tables.hpp"
#include "runtime/src/select/shipped.hpp"
#include "runtime/src/system/environment.hpp"

namespace redux::core {
namespace {

using namespace std::chrono_literals;

void add_table(Catalog& catalog, const std::string& name, db::Table table) {
  if (const std::size_t left_out = catalog.add(name, std::move(table)); left_out > 0) {
    log(fmt::format("{}: left out {} winners or predictors that this release cannot run", name,
                    left_out));
  }
}

}  // namespace

Source table_source(const redux_table& table) {
  if (!table.data) {
    if (!table.name) refuse("a table has neither a file's name nor data");
    if (table.size > 0) refuse("the table {} has a size, but its data is null", table.name);
    return {table.name};
  }
  return {table.name ? table.name : "the table in memory",
          std::string_view(static_cast<const char*>(table.data), table.size)};
}

db::Table read_source(const Source& source) try {
  db::Database database = source.image ? db::Database(source.name, *source.image)
                                       : db::Database(source.name, db::Access::recover, 10s);
  return database.require_filled().table();
} catch (const db::Error& error) {
  fail(REDUX_ERROR_BAD_TABLE, "{}{}", error.what(),
       source.name.ends_with(".json")
           ? fmt::format(
                 "; `redux-tune export --db {} -o {}` makes a table of it",
                 db::shell_word(source.name),
                 db::shell_word(
                     std::filesystem::path(source.name).replace_extension(".redux").string()))
           : "");
}

void add_source(Catalog& catalog, const Source& source) {
  add_table(catalog, source.name, read_source(source));
}

void add_environment_tables(Catalog& catalog) {
  for (const std::filesystem::path& file : environment_tables()) add_source(catalog, {file});
}

void add_default_database(Catalog& catalog) try {
  if (const auto file = default_database_path()) {
    // Long enough to sit out a tuner's commit.
    add_table(catalog, *file, db::Database(*file, db::Access::recover, 500ms).table());
  }
} catch (const db::Error& error) {
  log(fmt::format("going on without the default database: {}", error.what()));
}

void add_shipped(Catalog& catalog) {
  for (const auto& [device, problem, entries, steps, score] : shipped_series()) {
    Series series{"shipped", device, problem, {entries.begin(), entries.end()}};
    if (!steps.empty()) series.predictor = {{steps.begin(), steps.end()}, score};
    catalog.add(std::move(series));
  }
}

Catalog read_sources(const Sources& sources) {
  Catalog catalog;
  for (const Source& source : sources.named) add_source(catalog, source);
  embedded_tables().for_each(
      [&](const redux_table& table) { add_source(catalog, table_source(table)); });
  if (!sources.isolated) {
    add_environment_tables(catalog);
    add_default_database(catalog);
    add_shipped(catalog);
  }
  return catalog;
}

}  // namespace redux::core
