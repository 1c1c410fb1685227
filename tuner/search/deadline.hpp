// The end of a run's budget.
#pragma once

#include <optional>

#include "tuner/trial.hpp"

namespace redux::tuner {

struct OutOfTime {
  static const char* reason(bool is_retiming) {
    return is_retiming ? "the budget ran out; --retime starts again each time, so give it more"
                       : "the budget ran out; the same command goes on from here";
  }
};

class Deadline {
 public:
  explicit Deadline(std::optional<Seconds> budget) : budget_(budget) {}

  std::optional<Seconds> left() const {
    if (!budget_) return std::nullopt;
    return *budget_ - (Clock::now() - start_);
  }

  void check() const {
    if (budget_ && *left() <= Seconds(0)) throw OutOfTime{};
  }

 private:
  std::optional<Seconds> budget_;
  Clock::time_point start_ = Clock::now();
};

}  // namespace redux::tuner
