// What the tests that need a GPU share.
#pragma once

#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include <cstring>
#include <functional>
#include <memory>
#include <redux/redux.hpp>
#include <vector>

#include "tests/support/samples.hpp"
#include "tests/support/scratch.hpp"

namespace redux::test {

inline void cuda(cudaError_t result) {
  if (result != cudaSuccess) throw std::runtime_error(cudaGetErrorString(result));
}

// Skips the test where there is no GPU, unless REDUX_REQUIRE_GPU is set.
inline void require_gpu() {
  if (int count = 0; cudaGetDeviceCount(&count) == cudaSuccess && count > 0)
    return cuda(cudaSetDevice(0));
  if (core::environment("REDUX_REQUIRE_GPU").value_or("0") != "0") FAIL() << "there is no GPU";
  GTEST_SKIP() << "there is no GPU";
}

class GpuTest : public testing::Test {
 protected:
  void SetUp() override { require_gpu(); }
};

class WithManagedMemory : public GpuTest {
 protected:
  template <class T>
  T* put(const std::vector<T>& values) {
    void* memory = nullptr;
    cuda(cudaMallocManaged(&memory, values.size() * sizeof(T)));
    memory_.emplace_back(memory, cudaFree);
    return static_cast<T*>(std::memcpy(memory, values.data(), values.size() * sizeof(T)));
  }

  static void wait() { cuda(cudaDeviceSynchronize()); }

 private:
  std::vector<std::shared_ptr<void>> memory_;
};

inline std::size_t free_gpu_bytes() {
  std::size_t free = 0;
  std::size_t total = 0;
  cuda(cudaMemGetInfo(&free, &total));
  return free;
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size = 1) {
    void* memory = nullptr;
    cuda(cudaMalloc(&memory, size * sizeof(T)));
    memory_.reset(static_cast<T*>(memory));
    cuda(cudaMemset(memory, 0xff, size * sizeof(T)));
    cuda(cudaStreamSynchronize(nullptr));
  }

  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    cuda(cudaMemcpy(get(), values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
    cuda(cudaStreamSynchronize(nullptr));
  }

  T* get() const { return memory_.get(); }
  void set(std::size_t i, T value) const {
    cuda(cudaMemcpy(get() + i, &value, sizeof value, cudaMemcpyHostToDevice));
  }

  // Waits for all streams.
  std::vector<T> read(std::size_t count, std::size_t first = 0) const {
    std::vector<T> values(count);
    cuda(cudaDeviceSynchronize());
    cuda(cudaMemcpy(values.data(), get() + first, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }
  T operator[](std::size_t i) const { return read(1, i).front(); }

 private:
  std::unique_ptr<T, cudaError_t (*)(void*)> memory_{nullptr, cudaFree};
};

inline std::shared_ptr<CUstream_st> make_stream() {
  cudaStream_t stream = nullptr;
  cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  return {stream, cudaStreamDestroy};
}

class Graph {
 public:
  Graph(cudaStream_t stream, const std::function<void()>& work,
        cudaStreamCaptureMode mode = cudaStreamCaptureModeGlobal) {
    cudaGraph_t graph = nullptr;
    cuda(cudaStreamBeginCapture(stream, mode));
    work();
    cuda(cudaStreamEndCapture(stream, &graph));
    graph_.reset(graph, cudaGraphDestroy);
  }

  std::shared_ptr<CUgraphExec_st> instantiate() const {
    cudaGraphExec_t instance = nullptr;
    cuda(cudaGraphInstantiate(&instance, graph_.get(), 0));
    return {instance, cudaGraphExecDestroy};
  }

 private:
  std::shared_ptr<CUgraph_st> graph_;
};

// A library whose winner for each of the problems is `config`.
inline Library library_with(const core::Config& config,
                            const std::vector<core::Problem>& problems) {
  const ScratchFolder folder;
  db::Table table;
  for (const core::Problem& problem : problems) {
    if (problem.shape.is_empty()) continue;
    table.winners.push_back(winner_of(problem, config, core::gpus().front().model));
  }
  write_table(folder / "pinned.db", table);
  return {{folder / "pinned.db"}, {.isolated = true}};
}

inline std::string strategy_name(const testing::TestParamInfo<core::Strategy>& test) {
  return std::string(core::info(test.param).name);
}

inline auto every_strategy() {
  using enum core::Strategy;
  return testing::Values(single, multipass, atomic, ticket, mailbox);
}

// In kernels.cu.
void fill(float* data, std::size_t size, float value, cudaStream_t stream);
void copy_one(const float* from, float* to, cudaStream_t stream);
void delay(int milliseconds, cudaStream_t stream);
// Sums on stream 0 from a file that is compiled with per-thread default streams.
void sum_on_per_thread_stream(const float* data, std::size_t size, float* total);

}  // namespace redux::test
