#include "tuner/report/text_table.hpp"

#include <algorithm>

namespace redux::tuner {

TextTable::TextTable(const std::vector<std::string>& headings) : rows_(1) {
  for (const std::string& heading : headings) {
    is_left_.push_back(heading.starts_with('<'));
    rows_.front().push_back(heading.substr(is_left_.back() ? 1 : 0));
  }
}

void TextTable::add(std::vector<std::string> cells) { rows_.push_back(std::move(cells)); }

std::string TextTable::text() const {
  std::vector<std::size_t> widths(is_left_.size());
  for (const auto& row : rows_) {
    const std::size_t aligned = row.size() == widths.size() ? row.size() : row.size() - 1;
    for (std::size_t i = 0; i < aligned; ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows_) {
    std::string line;
    for (std::size_t i = 0; i < row.size(); ++i) {
      const std::string padding(widths[i] - std::min(widths[i], row[i].size()), ' ');
      line.append(is_left_[i] ? row[i] + padding : padding + row[i]).append("  ");
    }
    text.append(printable(line.substr(0, line.find_last_not_of(' ') + 1))).append("\n");
  }
  return text;
}

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, '?');
  return text;
}

}  // namespace redux::tuner
