// Reads any file that holds winners: a database, a table, a table's source file, or JSON.
#pragma once

#include <filesystem>

#include "db/merge.hpp"
#include "runtime/src/select/catalog.hpp"
#include "tuner/cli/flags.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

// Its extension, in lower case.
std::string form_of(const std::filesystem::path& file);

db::Release this_release();

// Both refuse an empty or damaged file, and define the user's operators that it has. The contents
// of a JSON file are as they were typed: unsorted, and perhaps with a key twice.
db::Contents read_contents(const std::filesystem::path& file);
db::Table read_table(const std::filesystem::path& file);

// Whether it is an exported table, in either form, that nothing has been stored in since.
bool is_table(const std::filesystem::path& file);

// So that their kernels can be compiled. `file` is for errors.
void define_operators(const std::filesystem::path& file,
                      const std::vector<db::Operator>& operators);

// Refuses an -o that is the database, a workload or an operator's file, under any name.
void refuse_output_over_input(const Flags& flags);

// Tells standard error of the winners that this release cannot run.
void add_to_catalog(Catalog& catalog, const std::string& name, db::Table table);

}  // namespace redux::tuner
