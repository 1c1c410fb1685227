// Rows of text in aligned columns, for a terminal.
#pragma once

#include <string>
#include <vector>

namespace redux::tuner {

class TextTable {
 public:
  // A heading that starts with '<' is aligned left, and the others right.
  explicit TextTable(const std::vector<std::string>& headings);

  // A row with fewer cells than headings lets its last one run on.
  void add(std::vector<std::string> cells);
  std::string text() const;

 private:
  std::vector<bool> is_left_;
  std::vector<std::vector<std::string>> rows_;
};

// Names come from files that anybody may have written, and must not drive the terminal.
std::string printable(std::string text);

}  // namespace redux::tuner
