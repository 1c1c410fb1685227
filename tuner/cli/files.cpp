#include "tuner/cli/files.hpp"

#include <functional>

#include "db/database.hpp"
#include "db/forms/json.hpp"
#include "db/forms/source.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/problem/map.hpp"
#include "runtime/src/system/environment.hpp"
#include "tuner/parse/text.hpp"
#include "tuner/parse/text_file.hpp"
#include "tuner/parse/winner.hpp"
#include "tuner/process/interrupt.hpp"

namespace redux::tuner {
namespace {

db::Contents read_json(const std::filesystem::path& file) {
  return {db::parse_winners(file, read_text_file(file, limits::json_file), vet()), {}};
}

std::string read_image(const std::filesystem::path& source) {
  std::optional<std::string> image =
      db::image_in_source(read_text_file(source, limits::database_file));
  if (!image) throw db::Error(source, "not a table as `redux-tune export` writes it");
  return *std::move(image);
}

// Gives what `read` makes of a database, a table, or a table's source file.
auto read_stored(const std::filesystem::path& file, auto read) {
  if (form_of(file) == ".csv") {
    throw db::Error(file, "this form is only written, never read; export .redux or .json");
  }
  const bool is_source = form_of(file) == ".cpp";
  const std::string image = is_source ? read_image(file) : "";
  db::Database database = is_source ? db::Database(file.string(), std::string_view(image))
                                    : db::Database(file, db::Access::recover, check_interrupt);
  return std::invoke(read, database.require_filled());
}

}  // namespace

std::string form_of(const std::filesystem::path& file) {
  return lower_case(file.extension().string());
}

db::Release this_release() { return {templates_hash(), timing_method}; }

db::Contents read_contents(const std::filesystem::path& file) {
  db::Contents contents =
      form_of(file) == ".json" ? read_json(file) : read_stored(file, &db::Database::contents);
  define_operators(file, contents.table.operators);
  return contents;
}

db::Table read_table(const std::filesystem::path& file) {
  db::Table table = form_of(file) == ".json" ? db::unite({read_json(file)}, this_release()).table
                                             : read_stored(file, &db::Database::table);
  define_operators(file, table.operators);
  return table;
}

bool is_table(const std::filesystem::path& file) {
  return form_of(file) != ".json" && read_stored(file, &db::Database::is_sealed);
}

void define_operators(const std::filesystem::path& file,
                      const std::vector<db::Operator>& operators) {
  for (const db::Operator& stored : operators) {
    if (info(define_stored(stored)).name != stored.name) {
      throw db::Error(file, "the source of " + stored.name +
                                " was changed; tune the new one with --op-file or --map");
    }
  }
}

void refuse_output_over_input(const Flags& flags) {
  std::vector<std::string> inputs = flags.workloads;
  inputs.insert(inputs.end(), flags.op_files.begin(), flags.op_files.end());
  if (const auto database = flags.db ? flags.db : Flag(default_database_path()))
    inputs.push_back(*database);
  for (const std::string& input : inputs) {
    std::error_code ignored;
    if (std::filesystem::equivalent(input, flags.output.value(), ignored)) {
      refuse("-o {}: that would overwrite the input {}; name another file", *flags.output, input);
    }
  }
}

void add_to_catalog(Catalog& catalog, const std::string& name, db::Table table) {
  if (const std::size_t unknown = catalog.add(name, std::move(table)); unknown > 0) {
    fmt::print(stderr, "{}: left out {} winners or predictors that this release cannot run.\n",
               name, unknown);
  }
}

}  // namespace redux::tuner
