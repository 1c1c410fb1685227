// The offsets of segments whose lengths vary in a named way. They take no memory to hold.
#pragma once

#include <cstdint>
#include <vector>

#include "tuner/trial.hpp"

namespace redux::tuner {

class Offsets {
 public:
  // Of any ragged shape. No run of keys is empty.
  explicit Offsets(const Shape& segments);

  using Key = std::int32_t;  // that the tuner's keys are; each is the number of its run

  // They rise from 0, for the first, to the input's size, for the one after the last.
  std::uint64_t operator[](std::uint64_t segment) const;

  // Of the integers that a caller would hold them in.
  static int bytes_for(const Shape& segments) {
    return segments.length < std::uint64_t{1} << 31 ? 4 : 8;
  }

 private:
  double weight_before(std::uint64_t segment) const;

  Shape shape_;
  std::uint64_t least_;        // of the lengths
  std::vector<double> cycle_;  // running totals of weights, which then repeat
  double huge_ = 0;            // a further weight, for the middle segment
  long double scale_ = 0;
};

}  // namespace redux::tuner
