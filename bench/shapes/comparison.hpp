// Times one shaped case beside our flat sum of as many elements, and beside CUB's best route.
#pragma once

#include <optional>
#include <vector>

#include "bench/shapes/case.hpp"
#include "bench/shapes/cub_segments.hpp"
#include "bench/stopwatch.hpp"

namespace bench {

struct ShapedTimes {
  double redux_us;
  std::uint64_t bytes;  // of its input, offsets and results
  double rate;          // of its bytes, as a share of that of the flat sum
  std::optional<double> cub_us;
  std::string_view cub_route;
};

// The outputs are those of the peer. Along an axis, as in PyTorch, a sum has the input's type, and
// argmax gives only an i64 index. For segments, as in CUB, a sum is f32, and argmax gives the value
// and an i32 index.
class ShapedComparison {
 public:
  // For inputs of up to `size` elements of f32 or f16.
  ShapedComparison(const Type& type, std::uint64_t size);

  // Throws if an answer is wrong. It checks the first, the last and one between.
  ShapedTimes compare(Op op, const ShapedCase& job, const Method& method, int samples);

 private:
  std::optional<CubRoute> fastest_of(const std::vector<CubRoute>& routes);
  void check_answers(Op op, const ShapedCase& job, redux::Output output) const;

  const Type& type_;
  std::uint64_t arena_elements_;
  Stopwatch stopwatch_;
  Owned<void*> arena_;
  std::vector<float> first_input_;
};

}  // namespace bench
