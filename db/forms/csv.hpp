// Winners as CSV, for reading in a spreadsheet.
#pragma once

#include <span>
#include <string>

#include "db/records.hpp"

namespace redux::db {

// A row for each winner, and last a column for each of `tunables`, empty where a config lacks it.
std::string winners_csv(std::span<const Winner> winners, std::span<const std::string> tunables);

}  // namespace redux::db
