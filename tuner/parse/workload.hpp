// A workload: the problems that an application calls, as CSV. The runtime records one, and people
// type them or save them from spreadsheets.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "tuner/trial.hpp"

namespace redux::tuner {

struct Workload {
  std::vector<Problem> problems;  // sorted and distinct, and none of size 0
  std::vector<std::string> ignored_columns;
  // The first line that was read, if text above it was skipped and it is no header.
  std::optional<std::size_t> line_after_titles;
};

// `mode` and `input` are for the rows that give none. A refusal starts with the line.
Workload parse_workload(std::string_view text, Mode mode, InputState input);

}  // namespace redux::tuner
