// redux-first-call: times what a process waits for before its first sum, once it has a context.
//   redux-first-call [SIZE [captured]]
#include <fmt/core.h>

#include <chrono>
#include <redux/redux.hpp>
#include <string>
#include <vector>

#include "bench/cuda.hpp"

namespace {

using bench::check;

// The milliseconds from before the call until its answer is ready, or until it has been captured.
double time_first_sum(const float* in, std::size_t size, float* out, bool is_captured) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreate(&stream));
  if (is_captured) check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));

  const auto start = std::chrono::steady_clock::now();
  redux::sum(in, size, out, stream);
  if (!is_captured) check(cudaStreamSynchronize(stream));
  const std::chrono::duration<double, std::milli> time = std::chrono::steady_clock::now() - start;

  if (is_captured) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t instance = nullptr;
    check(cudaStreamEndCapture(stream, &graph));
    check(cudaGraphInstantiate(&instance, graph, 0));
    check(cudaGraphLaunch(instance, stream));
  }
  return time.count();
}

}  // namespace

int main(int argc, char** argv) try {
  const auto size = static_cast<std::size_t>(argc > 1 ? std::stod(argv[1]) : 1e6);
  const bool is_captured = argc > 2 && std::string(argv[2]) == "captured";
  if (size < 1 || size > 1 << 24) throw std::runtime_error("the size must be from 1 to 2^24");

  const std::vector<float> ones(size, 1.0F);
  const auto memory = bench::allocate((size + 1) * sizeof(float));
  auto* in = static_cast<float*>(memory.get());
  check(cudaMemcpy(in, ones.data(), size * sizeof(float), cudaMemcpyHostToDevice));
  check(cudaDeviceSynchronize());

  const double milliseconds = time_first_sum(in, size, in + size, is_captured);
  float total = 0;
  check(cudaMemcpy(&total, in + size, sizeof total, cudaMemcpyDeviceToHost));
  if (total != float(size)) throw std::runtime_error("the sum is wrong");
  const redux::Choice choice = redux::Plan({redux::Op::sum, redux::Dtype::f32, size}).choice();
  fmt::print("{:.2f} ms; {} [{}]\n", milliseconds, choice.reason, choice.source);
} catch (const std::exception& error) {
  std::fprintf(stderr, "redux-first-call: %s\n", error.what());
  return 1;
}
