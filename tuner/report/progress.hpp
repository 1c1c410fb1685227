// Progress on standard error: a bar on a terminal, and plain lines elsewhere.
#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "tuner/trial.hpp"

namespace redux::tuner {

class Progress {
 public:
  // `work` is in any unit that is about proportional to time.
  Progress(std::size_t steps, double work, std::optional<Seconds> budget = std::nullopt);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  // One step is done.
  void advance(double work, const std::string& what);
  // Keeps the bar's clock going.
  void tick();
  // A line that stays.
  void note(const std::string& line);

 private:
  std::string time_left() const;
  void draw();
  void erase() const;

  std::size_t steps_;
  double work_;
  std::optional<Seconds> budget_;
  std::size_t steps_done_ = 0;
  double work_done_ = 0;
  std::string latest_;
  bool on_terminal_;
  Clock::time_point start_ = Clock::now();
  Clock::time_point last_shown_;
};

}  // namespace redux::tuner
