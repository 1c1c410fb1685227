// Cuts text into rows and cells.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace redux::tuner {

struct CsvRow {
  std::size_t line;                // where it starts, from 1
  std::vector<std::string> cells;  // trimmed, and the last is not empty
  bool has_open_quote = false;
};

// Leaves out empty rows, and those that start with '#'.
std::vector<CsvRow> csv_rows(std::string_view text, char separator);

}  // namespace redux::tuner
