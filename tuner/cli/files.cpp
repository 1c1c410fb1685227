#include "tuner/cli/files.hpp"

#include "db/database.hpp"
#include "db/forms/json.hpp"
#include "runtime/src/jit/source.hpp"
#include "tuner/cli/text.hpp"
#include "tuner/cli/text_file.hpp"
#include "tuner/cli/vet.hpp"
#include "tuner/interrupt.hpp"

namespace redux::tuner {
namespace {

db::Contents read_json(const std::filesystem::path& file) {
  return {db::parse_winners(file, read_text_file(file, limits::json_file), vet), {}};
}

// So that their kernels can be compiled.
void define_operators(const std::filesystem::path& file, const db::Table& table) {
  for (const auto& [name, source] : table.operators) {
    if (info(define_operator({name, source})).name != name) {
      throw db::Error(file,
                      "the source of " + name + " was changed; tune the new one with --op-file");
    }
  }
}

db::Database open_filled(const std::filesystem::path& file) {
  if (form_of(file) == ".csv" || form_of(file) == ".cpp") {
    throw db::Error(file, "this form is only written, never read; export .redux or .json");
  }
  db::Database database(file, db::Access::recover, check_interrupt);
  database.require_filled();
  return database;
}

}  // namespace

std::string form_of(const std::filesystem::path& file) {
  return lower_case(file.extension().string());
}

db::Release this_release() { return {templates_hash(), timing_method}; }

db::Contents read_contents(const std::filesystem::path& file) {
  db::Contents contents = form_of(file) == ".json" ? read_json(file) : open_filled(file).contents();
  define_operators(file, contents.table);
  return contents;
}

db::Table read_table(const std::filesystem::path& file) {
  db::Table table = form_of(file) == ".json" ? db::unite({read_json(file)}, this_release()).table
                                             : open_filled(file).table();
  define_operators(file, table);
  return table;
}

void add_to_catalog(Catalog& catalog, const std::string& name, db::Table table) {
  if (const std::size_t unknown = catalog.add(name, std::move(table)); unknown > 0) {
    fmt::print(stderr, "{}: left out {} winners that this release cannot run.\n", name, unknown);
  }
}

}  // namespace redux::tuner
