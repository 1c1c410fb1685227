// Cuts text into rows and cells.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace redux::tuner {

struct CsvRow {
  std::size_t line;                // where it starts, from 1
  std::vector<std::string> cells;  // trimmed, and the last is not empty
  bool has_open_quote = false;
  bool is_comment = false;  // it starts with '#', which the cells leave out
};

// Gives a row at a time, and leaves out the empty ones.
class CsvRows {
 public:
  // Refuses a text with too many lines, or too long a one. The text must outlive this.
  CsvRows(std::string_view text, char separator);

  std::optional<CsvRow> next();
  // Passes over comments, and the rows before the first that is wanted.
  std::optional<CsvRow> find(bool (*is_wanted)(const CsvRow&));

 private:
  std::string_view rest_;
  char separator_;
  std::size_t line_ = 1;
};

}  // namespace redux::tuner
