// What a survey prints, and how `show` lists predictors.
#pragma once

#include <filesystem>
#include <vector>

#include "runtime/src/select/catalog.hpp"
#include "tuner/report/json.hpp"
#include "tuner/search/result.hpp"

namespace redux::tuner {

struct SurveySummary {
  std::filesystem::path database;
  Seconds elapsed;
  std::vector<Surveyed> results;  // sorted by GPU model, then family
};

std::string progress_line(const Surveyed& result);
void print_survey(const SurveySummary& summary, bool as_json);

// For a survey that only says what it would cover.
void print_families(const std::vector<Problem>& families, bool as_json);

// Each series must have a predictor.
Json predictor_json(const Series& series);
std::string predictors_table(const std::vector<const Series*>& all);

}  // namespace redux::tuner
