// Reads records from a database, within the caller's transaction, and refuses a damaged one.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "db/records.hpp"
#include "db/sqlite.hpp"

namespace redux::db {

// The checksum of every record in a sorted table. SQLite keeps none of its own.
std::uint64_t seal_of(const Table& table);
std::optional<std::uint64_t> read_seal(Connection& connection);

Table read_table(Connection& connection);
Contents read_contents(Connection& connection);
std::vector<Trial> read_trials(Connection& connection, const Device& device, const Problem& problem,
                               const Toolchain& toolchain);

}  // namespace redux::db
