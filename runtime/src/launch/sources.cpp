#include "runtime/src/launch/sources.hpp"

#include <chrono>

#include "runtime/src/environment.hpp"

namespace redux::core {
namespace {

using namespace std::chrono_literals;

void add_file(Catalog& catalog, const std::filesystem::path& file,
              std::chrono::milliseconds patience) {
  const std::size_t left_out =
      catalog.add(file.string(), db::Database(file, db::Access::read, patience).table());
  if (left_out > 0) {
    log(fmt::format("{}: left out {} winners that this release cannot run", file.string(),
                    left_out));
  }
}

void add_named(Catalog& catalog, const std::vector<std::filesystem::path>& files) {
  try {
    for (const auto& file : files) add_file(catalog, file, 10s);
  } catch (const db::Error& error) {
    throw Error(REDUX_BAD_TABLE, error.what());
  }
}

void add_default_database(Catalog& catalog) {
  try {
    // Long enough to sit out a tuner's commit.
    if (const auto file = default_database_path()) add_file(catalog, *file, 500ms);
  } catch (const db::Error& error) {
    log(fmt::format("going on without the default database: {}", error.what()));
  }
}

}  // namespace

Catalog read_sources(const Sources& sources) {
  Catalog catalog;
  add_named(catalog, sources.files);
  if (!sources.isolated) {
    add_named(catalog, environment_tables());
    add_default_database(catalog);
  }
  return catalog;
}

}  // namespace redux::core
