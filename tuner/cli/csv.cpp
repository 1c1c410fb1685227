#include "tuner/cli/csv.hpp"

#include <algorithm>

#include "tuner/cli/text.hpp"

namespace redux::tuner {
namespace {

// Takes a cell in quotes off the front of `rest`. False if the quote never closes.
bool take_quoted(std::string_view& rest, std::string& cell) {
  while (true) {
    const std::size_t end = rest.find('"', 1);
    if (end == std::string_view::npos) return false;
    cell += rest.substr(1, end - 1);
    rest.remove_prefix(end + 1);
    if (!rest.starts_with('"')) return true;
    cell += '"';
  }
}

void take_row(std::string_view& rest, char separator, CsvRow& row) {
  const std::string ends = {separator, '\n'};
  for (bool has_more = true; has_more;) {
    std::string cell;
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    if (rest.starts_with('"') && !take_quoted(rest, cell)) row.has_open_quote = true;
    const std::size_t end = std::min(rest.find_first_of(ends), rest.size());
    cell += rest.substr(0, end);
    row.cells.emplace_back(trim(cell));
    has_more = end < rest.size() && rest[end] == separator;
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
}

}  // namespace

std::vector<CsvRow> csv_rows(std::string_view text, char separator) {
  std::vector<CsvRow> rows;
  for (std::size_t line = 1; !text.empty();) {
    const std::string_view before = text;
    CsvRow row{line};
    if (trim(text).starts_with('#') && text.find('#') < text.find('\n')) {
      text.remove_prefix(std::min(text.find('\n'), text.size()));  // its quotes mean nothing
    }
    take_row(text, separator, row);
    line += std::ranges::count(before.substr(0, before.size() - text.size()), '\n');
    if (!row.cells.empty() && !row.cells.front().starts_with('#')) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace redux::tuner
