// How a tuning run is to go, and what it tells while it runs.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "tuner/search/result.hpp"
#include "tuner/search/space.hpp"

namespace redux::tuner {

struct Job {
  std::filesystem::path database;
  Effort effort = Effort::normal;
  Space space{Effort::normal};
  std::optional<Seconds> budget;
  Seconds timeout{10};
  bool retime = false;              // ignore the stored trials
  bool keeps_to_portfolio = false;  // of the problem's predictor, if it has one
  std::size_t random = 0;           // further configs to draw from the widest space
  std::uint64_t seed = 0;
};

struct Observer {
  std::function<void(const Result&)> finished;
  std::function<void(const Surveyed&)> surveyed;
  std::function<void(const std::string&)> warn;
  std::function<void()> tick;
};

}  // namespace redux::tuner
