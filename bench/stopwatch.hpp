// Times redux beside a peer, by the methods that docs/performance.md describes.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "bench/case.hpp"
#include "bench/cuda.hpp"

namespace bench {

struct Method {
  std::string_view name;
  bool is_gated;
  bool repeats;  // up to 100 calls make a sample
  bool follows_kernel;
  bool is_graph;
  bool passes_workspace;
};

inline constexpr std::array<Method, 5> methods = {{
    {"cold", true, false, false, false, false},
    {"after-kernel", true, true, true, false, false},
    {"stream", false, true, false, false, false},
    {"graph", true, true, false, true, false},
    {"graph-workspace", true, true, false, true, true},
}};

// Medians, for one call.
struct Times {
  double redux_us;
  double peer_us;
};

class Stopwatch {
 public:
  // Takes memory for inputs of up to this many bytes.
  explicit Stopwatch(std::uint64_t largest_bytes);

  // Throws unless the two agree on every answer.
  Times compare(const Case& job, const Method& method, int samples);

 private:
  struct Run;

  void fill(const Case& job);
  double sample(const Run& run);
  cudaStream_t stream() const { return stream_.get(); }

  std::size_t evictor_bytes_;
  std::uint64_t arena_bytes_;
  Owned<void*> evictor_;
  Owned<void*> arena_;
  Owned<void*> outputs_;
  Owned<void*> gates_opened_{nullptr, cudaFreeHost};
  Owned<cudaStream_t> stream_{nullptr, cudaStreamDestroy};
  Owned<cudaEvent_t> start_{nullptr, cudaEventDestroy};
  Owned<cudaEvent_t> stop_{nullptr, cudaEventDestroy};
  redux::Workspace workspace_;
  std::pair<Dtype, bool> filled_with_{};
};

}  // namespace bench
