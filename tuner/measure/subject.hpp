// What the candidates of a round reduce: a problem's inputs on the GPU, and their right answers.
#pragma once

#include <vector>

#include "tuner/verify/dataset.hpp"
#include "tuner/verify/results.hpp"

namespace redux::tuner {

// One call, and what it must give.
struct Check {
  Reduction reduction;
  std::vector<Results> results;
};

class Subject {
 public:
  Subject() = default;
  Subject(const Subject&) = delete;
  Subject& operator=(const Subject&) = delete;
  virtual ~Subject() = default;

  virtual std::vector<Recipe> recipes(Phase phase) const = 0;
  // It stands until the next is laid out.
  virtual Check lay_out(const Recipe& recipe) = 0;

  // Of the inputs of one timed call.
  virtual std::uint64_t call_bytes() const = 0;
  // So many calls of the problem itself, each on memory of its own. The checks come first.
  virtual std::vector<Reduction> lay_out_timed(std::uint64_t calls) = 0;
};

inline std::uint64_t in_whole_lines(std::uint64_t bytes) { return divide_up(bytes, 256) * 256; }

}  // namespace redux::tuner
