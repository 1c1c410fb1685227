// Reads the tables that a library takes its winners from, in their order of precedence.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/src/select/catalog.hpp"

namespace redux::core {

// A file, or the bytes of one.
struct Source {
  std::string name;
  std::optional<std::string_view> image;
};

// Refuses a table that names nothing.
Source table_source(const redux_table& table);

// Throws REDUX_ERROR_BAD_TABLE.
db::Table read_source(const Source& source);

struct Sources {
  std::vector<Source> named;  // the embedded tables follow these
  bool isolated = false;  // else so do REDUX_TABLES, the default database and the shipped tables
};

// A bad default database is only logged. Any other bad source is an error.
Catalog read_sources(const Sources& sources);

// The steps of read_sources(), for those who need another order.
void add_source(Catalog& catalog, const Source& source);
void add_environment_tables(Catalog& catalog);
void add_default_database(Catalog& catalog);
void add_shipped(Catalog& catalog);

}  // namespace redux::core
