// Inputs whose right answer is known, worked out on the host with none of the templates' code.
//
// An input is a short pattern, repeated, with one marker in it and guards around it. So the answer
// for 1e9 elements takes no longer to find than that for 1e4.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "tuner/measure/scalar.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

struct Recipe {
  std::uint64_t size = 0;
  unsigned offset = 0;  // elements from an aligned address
  unsigned seed = 0;
  std::optional<std::uint64_t> marker;  // the place of an element that the answer hangs on
  bool tenths = false;                  // every element is 0.1, to try the error bound
};

// What a candidate must get right in each phase.
std::vector<Recipe> recipes(const Problem& problem, Phase phase);

struct Answer {
  std::uint64_t value = 0;  // the bits of a value of the accumulator's dtype
  std::int64_t index = 0;
};

class Dataset {
 public:
  // 16 times a prime: whole 16-byte units of any dtype, and out of step with every tile.
  static constexpr std::uint64_t period = std::uint64_t{16} * 509;

  Dataset(const Problem& problem, const Recipe& recipe);

  const Recipe& recipe() const { return recipe_; }
  // As bits. Element i is pattern()[(offset + i) % period], unless it is the marker.
  const std::vector<std::uint64_t>& pattern() const { return pattern_; }
  std::uint64_t marker() const { return marker_; }
  // A value that would change the answer if it were read.
  std::uint64_t guard() const { return guard_; }

  // Differs from the right answer in every output.
  Answer poison() const;
  // Says what is wrong with the answer, if anything.
  std::optional<std::string> fault_in(const Answer& answer) const;

 private:
  void make_addends();
  void make_contenders(bool largest);
  void find_sum();
  void find_extreme(bool largest);
  std::uint64_t unmarked(std::uint64_t place) const;

  Problem problem_;
  Recipe recipe_;
  std::vector<std::uint64_t> pattern_;
  std::uint64_t marker_ = 0;
  std::uint64_t guard_ = 0;
  Number value_ = 0;
  Number tolerance_ = 0;
  std::int64_t index_ = -1;
};

}  // namespace redux::tuner
