// Inputs whose right answer is quick to find.
//
// An input is a short pattern, repeated, with one marker in it and guards around it. So the answer
// for 1e9 elements takes no longer to find than that for 1e4.
#pragma once

#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "tuner/verify/offsets.hpp"
#include "tuner/verify/tree.hpp"

namespace redux::tuner {

struct Recipe {
  Shape shape;
  unsigned offset = 0;  // elements from an aligned address
  unsigned seed = 0;
  std::optional<std::uint64_t> marker;  // the place of an element that the answer hangs on
  bool tenths = false;                  // every element is 0.1, to try the error bound

  auto operator<=>(const Recipe&) const = default;
};

// What a candidate must get right in each phase.
std::vector<Recipe> recipes(const Problem& problem, Phase phase);

// The elements that give one output. They lie in pieces, which start `stride` apart.
struct Run {
  std::uint64_t start = 0;
  std::uint64_t length = 0;
  std::uint64_t stride = 1;
  std::uint64_t piece = 1;

  auto operator<=>(const Run&) const = default;

  std::uint64_t place_of(std::uint64_t index) const {
    return start + index / piece * stride + index % piece;
  }
  // Of the input's element at `place`, if that is in the run.
  std::optional<std::uint64_t> index_of(std::uint64_t place) const;
};

class Dataset {
 public:
  // 16 times a prime: whole 16-byte units of any dtype, and out of step with every tile.
  static constexpr std::uint64_t period = std::uint64_t{16} * 509;
  static constexpr std::uint64_t guards = 64;  // on each side of an input

  Dataset(const Problem& problem, const Recipe& recipe);

  const Recipe& recipe() const { return recipe_; }
  const Problem& problem() const { return problem_; }

  // As bits. Element i is pattern()[(offset + i) % period], unless it is the marker.
  const std::vector<std::uint64_t>& pattern() const { return pattern_; }
  std::uint64_t marker() const { return marker_; }
  // A value that would change the answer if it were read.
  std::uint64_t guard() const { return guard_; }

  // Elements from the first input to the second, if there is one. The pattern runs on through both.
  std::uint64_t second_start() const;
  // Elements from the aligned address to the end of the last input.
  std::uint64_t extent() const;

  // Stretches of outputs, as their first and their count, at the start, the middle and the end.
  // Together they are about as quick to check as one long run.
  std::vector<std::pair<std::uint64_t, std::uint64_t>> outputs_to_check() const;
  Run run_of(std::uint64_t output) const;

  // Of a built-in operator.
  Expected expected(const Run& run) const;

 private:
  Term term_at(std::uint64_t place) const;
  Term marker_term() const;
  TreeInput tree_input(const Run& run) const;
  void make_signs();
  void make_fractions();
  void make_odd_integers();
  void make_units();
  void make_positives();
  void make_contenders(bool largest);
  void make_unanimous(bool is_true);
  std::uint64_t bits_of(Number number) const { return encode(problem_.dtype, number); }

  Problem problem_;
  Recipe recipe_;
  std::optional<Offsets> offsets_;
  std::vector<std::uint64_t> pattern_;
  std::mt19937_64 random_;
  std::uint64_t marker_ = 0;
  std::uint64_t guard_ = 0;
};

}  // namespace redux::tuner
