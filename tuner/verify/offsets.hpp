// The offsets of segments whose lengths vary in a named way. They take no memory to hold.
#pragma once

#include <cstdint>
#include <vector>

#include "tuner/trial.hpp"

namespace redux::tuner {

class Offsets {
 public:
  explicit Offsets(const Shape& segments);

  // They rise from 0, for the first, to the input's size, for the one after the last.
  std::uint64_t operator[](std::uint64_t segment) const;

  // Of the integers that a caller would hold them in.
  static int bytes_for(const Shape& segments) {
    return segments.length < std::uint64_t{1} << 31 ? 4 : 8;
  }

 private:
  double weight_before(std::uint64_t segment) const;

  Shape shape_;
  std::vector<double> cycle_;  // running totals of weights, which then repeat
  double huge_ = 0;            // a further weight, for the middle segment
  long double scale_ = 0;
};

}  // namespace redux::tuner
