// What a tuning run prints at its end.
#pragma once

#include <filesystem>
#include <vector>

#include "tuner/search/result.hpp"

namespace redux::tuner {

struct Summary {
  std::filesystem::path database;
  Seconds elapsed;
  std::vector<Result> results;  // sorted by GPU model, then problem
};

void print_summary(const Summary& summary, bool as_json);

// For a run that only says what it would tune.
void print_problems(const std::vector<Problem>& problems, bool as_json);

}  // namespace redux::tuner
