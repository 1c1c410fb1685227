// What cuts the tuner's dense input into the runs of a ragged shape: offsets, keys or a list.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "tuner/verify/offsets.hpp"
#include "tuner/verify/results.hpp"

namespace redux::tuner {

// The offsets or the keys of a shape, and then what a call writes about its keys.
class CutMemory {
 public:
  explicit CutMemory(const Shape& shape);

  // 0 for a shape that has neither.
  std::uint64_t bytes() const;
  // Calls write(skipped, piece) for one piece of the memory after another.
  void fill(const std::function<void(std::uint64_t, std::span<const char>)>& write) const;

  // Points a placement at that memory, and gives the checks of what a call writes there.
  std::vector<Results> point(Placement& placement, char* memory) const;

 private:
  std::uint64_t unique_start() const;
  std::uint64_t count_start() const;

  Shape shape_;
  std::uint64_t width_;
  std::uint64_t count_;  // of its offsets or its keys
};

// Makes a list of the stretches of the reduction's dense operands, if its shape is a list.
void cut_into_list(Reduction& reduction);

}  // namespace redux::tuner
