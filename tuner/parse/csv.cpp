#include "tuner/parse/csv.hpp"

#include <algorithm>

#include "runtime/src/problem/error.hpp"
#include "tuner/parse/text.hpp"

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
  const auto ends_cell = [&](char c) { return c == separator || c == '\n'; };
  for (bool has_more = true; has_more;) {
    std::string cell;
    rest.remove_prefix(std::min(rest.find_first_not_of(' '), rest.size()));
    if (rest.starts_with('"') && !take_quoted(rest, cell)) row.has_open_quote = true;
    const std::size_t end = std::ranges::find_if(rest, ends_cell) - rest.begin();
    cell += rest.substr(0, end);
    row.cells.emplace_back(trim(cell));
    has_more = end < rest.size() && rest[end] == separator;
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  while (!row.cells.empty() && row.cells.back().empty()) row.cells.pop_back();
}

void check_length(std::size_t line, std::size_t length) {
  if (length > limits::workload_row.most) {
    core::refuse("line {}: {}", line, limits::workload_row.refusal());
  }
}

}  // namespace

CsvRows::CsvRows(std::string_view text, char separator) : rest_(text), separator_(separator) {
  for (std::size_t line = 1, start = 0; start < text.size(); ++line) {
    const std::size_t end = std::min(text.find('\n', start), text.size());
    core::enforce(limits::workload_lines, line);
    check_length(line, end - start);
    start = end + 1;
  }
}

std::optional<CsvRow> CsvRows::next() {
  while (!rest_.empty()) {
    // Quotes can make one row of many lines.
    const std::string_view window = rest_.substr(0, limits::workload_row.most + 2);
    const std::string_view first_line = window.substr(0, window.find('\n'));
    std::string_view after = window;
    CsvRow row{.line = line_, .is_comment = trim(first_line).starts_with('#')};
    if (row.is_comment) {
      std::string_view comment = first_line.substr(first_line.find('#') + 1);
      take_row(comment, separator_, row);  // whatever its quotes, it ends with its line
      after.remove_prefix(first_line.size());
    } else {
      take_row(after, separator_, row);
      row.is_comment = !row.cells.empty() && row.cells.front().starts_with('#');
      if (row.is_comment) row.cells.front().erase(0, 1);
    }

    const std::string_view taken = window.substr(0, window.size() - after.size());
    if (row.has_open_quote && !row.is_comment) check_length(line_, window.size());
    check_length(line_, taken.size() - (taken.ends_with('\n') ? 1 : 0));
    line_ += std::ranges::count(taken, '\n');
    rest_.remove_prefix(taken.size());
    if (!row.cells.empty()) return row;
  }
  return std::nullopt;
}

std::optional<CsvRow> CsvRows::find(bool (*is_wanted)(const CsvRow&)) {
  std::optional<CsvRow> row = next();
  while (row && (row->is_comment || !is_wanted(*row))) row = next();
  return row;
}

}  // namespace redux::tuner
