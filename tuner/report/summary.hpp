// What a tuning run prints at its end.
#pragma once

#include <filesystem>
#include <vector>

#include "tuner/search/result.hpp"

namespace redux::tuner {

struct Summary {
  Device device;
  std::filesystem::path database;
  Seconds elapsed;
  std::vector<Result> results;  // sorted by problem
};

void print_summary(const Summary& summary, bool as_json);

}  // namespace redux::tuner
