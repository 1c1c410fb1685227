// The file format: its version, and the migrations that lead to it.
#pragma once

#include "db/sqlite.hpp"

namespace redux::db {

inline constexpr int application_id = 0x52445558;  // "RDUX"
inline constexpr int format_version = 2;

// The cause for refusing a file of this version.
std::string too_new(std::int64_t version);

// 0 for an empty file. Throws for a file that is foreign, cut short, or from a newer release.
int stored_format_version(Connection& connection);

// A file that is only read is not migrated, and so may have no place for them.
bool keeps_predictors(Connection& connection);

// Brings an empty or older file up to format_version.
void migrate(Connection& connection);

}  // namespace redux::db
