// The device memory that a candidate's outputs go to, and the check of what it wrote there.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/src/launch/launch.hpp"
#include "tuner/verify/reference.hpp"

namespace redux::tuner {

// The right answers for some neighbouring outputs.
struct Window {
  std::uint64_t first;
  std::vector<Expected> answers;
};

class Results {
 public:
  static std::uint64_t bytes_for(const Problem& problem);

  // `memory` has bytes_for(problem) bytes. There is at least one answer, and the last window ends
  // with the last output.
  Results(char* memory, const Problem& problem, std::vector<Window> windows);

  Reduction::Outputs outputs() const;

  // Before a call: the windows, and the place after the last output.
  void poison(CUstream stream) const;
  // After it: what is wrong with them, if anything.
  std::optional<std::string> fault(CUstream stream) const;

 private:
  // One of the arrays that a kernel writes.
  struct Array {
    char* start;
    std::size_t width;
    std::size_t word;  // where an element goes in an Answer
  };

  std::vector<Array> arrays() const;
  const Expected& sample() const { return windows_.front().answers.front(); }
  std::vector<Answer> poison_for(const Window& window) const;

  char* memory_;
  std::uint64_t outputs_;
  std::vector<Window> windows_;
};

}  // namespace redux::tuner
