// Times a flat reduction by redux beside a peer's.
#pragma once

#include <utility>

#include "bench/case.hpp"
#include "bench/stopwatch.hpp"

namespace bench {

// Medians, for one call.
struct Times {
  double redux_us;
  double peer_us;
};

class Comparison {
 public:
  // Takes memory for inputs of up to this many bytes.
  explicit Comparison(std::uint64_t largest_bytes);

  // Throws unless the two agree on every answer.
  Times compare(const Case& job, const Method& method, int samples);

 private:
  void fill(const Case& job);

  Stopwatch stopwatch_;
  std::uint64_t arena_bytes_;
  Owned<void*> arena_;
  Owned<void*> outputs_;
  redux::Workspace workspace_;
  std::pair<Dtype, bool> filled_with_{};
};

}  // namespace bench
