// Winners as CSV, for reading in a spreadsheet.
#pragma once

#include <span>
#include <string>

#include "db/records.hpp"

namespace redux::db {

// A row for each winner, and a column for each tunable that any of them has.
std::string winners_csv(std::span<const Winner> winners);

}  // namespace redux::db
