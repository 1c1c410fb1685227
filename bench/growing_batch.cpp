// redux-growing-batch: times the calls of a batch that grows from 1 to 256 rows, to show any that
// waits for a compile. Run it with an empty REDUX_CACHE.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <redux/redux.hpp>
#include <vector>

#include "bench/cuda.hpp"

namespace {

using bench::check;

constexpr int most_rows = 256;
constexpr int width = 50257;

void report(const char* layout, auto shape_of, const float* in, float* out) {
  std::vector<double> times;
  for (int rows = 1; rows <= most_rows; ++rows) {
    const auto start = std::chrono::steady_clock::now();
    redux::sum(in, shape_of(rows), out);
    check(cudaDeviceSynchronize());
    times.push_back(
        std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
            .count());
  }
  fmt::print("| {} | {:.0f} | {:.2f} |\n", layout, times.front(),
             *std::max_element(times.begin() + 1, times.end()));
}

}  // namespace

int main() try {
  constexpr std::size_t size = std::size_t{most_rows} * width;
  const auto input = bench::allocate(size * sizeof(float));
  const auto output = bench::allocate(width * sizeof(float));
  const auto cuts = bench::allocate((most_rows + 1) * sizeof(int));
  std::vector<int> starts;
  for (int row = 0; row <= most_rows; ++row) starts.push_back(row * width);
  check(cudaMemcpy(cuts.get(), starts.data(), starts.size() * sizeof(int), cudaMemcpyHostToDevice));
  check(cudaMemset(input.get(), 0, size * sizeof(float)));
  const auto* in = static_cast<const float*>(input.get());
  auto* out = static_cast<float*>(output.get());
  const auto* offsets = static_cast<const int*>(cuts.get());

  fmt::print("| | the first call, ms | the slowest later call, ms |\n|---|---|---|\n");
  report(
      "flat", [](int rows) { return rows * width; }, in, out);
  report(
      "rows", [](int rows) { return redux::rows(rows, width); }, in, out);
  report(
      "columns", [](int rows) { return redux::columns(rows, width); }, in, out);
  report(
      "segments", [&](int rows) { return redux::segments(offsets, rows, rows * width); }, in, out);
} catch (const std::exception& error) {
  std::fprintf(stderr, "redux-growing-batch: %s\n", error.what());
  return 1;
}
