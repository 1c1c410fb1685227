// `redux-host-time`: the microseconds that a sum takes on the host, in the ways that programs call.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <redux/redux.hpp>
#include <vector>

#include "bench/cuda.hpp"

namespace bench {
namespace {

using redux::rows, redux::sum;

// The median of bursts that are short enough never to wait for room in a stream.
void report(const char* name, const std::function<void(int)>& call) {
  constexpr int calls = 280;
  std::vector<double> times(41);
  int turn = 0;
  for (double& time : times) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) call(turn++);
    time =
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
    check(cudaDeviceSynchronize());
  }
  std::sort(times.begin(), times.end());
  fmt::print("{:8.2f}  {}\n", times[times.size() / 2] / calls, name);
  std::fflush(stdout);
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return stream;
}

void report_all() {
  constexpr int size = 200'000;
  void* memory = nullptr;
  check(cudaMalloc(&memory, 2 * size * sizeof(float)));
  check(cudaMemset(memory, 0, 2 * size * sizeof(float)));
  auto* in = static_cast<float*>(memory);
  float* out = in + size;
  std::vector<cudaStream_t> streams(140);
  std::generate(streams.begin(), streams.end(), new_stream);

  report("1e3 floats", [&](int) { sum(in, 1000, out, streams[0]); });
  report("2e5 floats", [&](int) { sum(in, size, out, streams[0]); });
  report("rows", [&](int) { sum(in, rows(100, 100), out, streams[0]); });
  report("a map of two arrays and a scalar", [&](int) {
    sum(redux::map("a * b * s", {{"a", in}, {"b", in}, {"s", 0.5F}}), 1000, out, streams[0]);
  });
  report("5,000 lengths in turn", [&](int turn) { sum(in, 1 + turn % 5000, out, streams[0]); });
  report("1,000 heights in turn",
         [&](int turn) { sum(in, rows(1 + turn % 1000, 100), out, streams[0]); });
  for (const int count : {60, 120, 140}) {
    report(fmt::format("{} streams in turn", count).c_str(),
           [&](int turn) { sum(in, size, out + turn % count, streams[turn % count]); });
  }
  for (const int length : {1000, size}) {
    report(fmt::format("a new stream for each call of {}", length).c_str(), [&](int) {
      cudaStream_t stream = new_stream();
      sum(in, length, out, stream);
      check(cudaStreamDestroy(stream));
    });
  }
}

}  // namespace
}  // namespace bench

int main() try { bench::report_all(); } catch (const std::exception& error) {
  std::fprintf(stderr, "redux-host-time: %s\n", error.what());
  return 1;
}
