// Times calls by the methods that docs/performance.md describes.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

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

inline constexpr std::uint64_t most_calls = 100;

// Queues the sample's call of this number.
using Call = std::function<void(std::uint64_t)>;

struct Race {
  std::vector<Call> contenders;
  std::uint64_t calls = 1;  // in a sample
  std::function<void()> once_loaded = [] {};
  std::function<void()> before_each_sample = [] {};
};

class Stopwatch {
 public:
  Stopwatch();

  cudaStream_t stream() const { return stream_.get(); }

  // The median microseconds of a call, for each contender. They take turns.
  std::vector<double> time(const Race& race, const Method& method, int samples);

 private:
  std::function<void()> prepare(const Call& call, std::uint64_t calls, const Method& method);
  double sample(const std::function<void()>& queue, const Race& race, const Method& method);

  std::size_t evictor_bytes_;
  Owned<void*> evictor_;
  Owned<void*> gates_opened_{nullptr, cudaFreeHost};
  Owned<cudaStream_t> stream_{nullptr, cudaStreamDestroy};
  Owned<cudaEvent_t> start_{nullptr, cudaEventDestroy};
  Owned<cudaEvent_t> stop_{nullptr, cudaEventDestroy};
};

}  // namespace bench
