// A million checked calls from many threads, while streams, graphs, plans and workspaces come and
// go.
#include <malloc.h>

#include <atomic>
#include <future>
#include <numeric>
#include <random>

#include "tests/gpu/gpu_test.hpp"

namespace redux::test {
namespace {

constexpr int threads = 16;
constexpr int streams_each = 4;
constexpr int calls_in_a_batch = 125;
constexpr std::array<std::size_t, 3> sizes = {1000, 50'000, 300'000};
constexpr std::size_t most_offset = 4096;

// Small integers, so that any window has its own sum, which is exact in any order.
class Digits {
 public:
  Digits() : numbers_(random_digits()), on_gpu_(numbers_), sums_(numbers_.size() + 1) {
    std::inclusive_scan(numbers_.begin(), numbers_.end(), sums_.begin() + 1);
  }

  const float* at(std::size_t offset) const { return on_gpu_.get() + offset; }
  float sum(std::size_t offset, std::size_t size) const {
    return sums_[offset + size] - sums_[offset];
  }

 private:
  static std::vector<float> random_digits() {
    std::vector<float> digits(sizes.back() + most_offset);
    std::mt19937 random(1);
    for (float& digit : digits) digit = float(1 + random() % 9);
    return digits;
  }

  std::vector<float> numbers_;
  DeviceArray<float> on_gpu_;
  std::vector<float> sums_;
};

// One for each strategy.
std::vector<Library> make_libraries() {
  using enum core::Strategy;
  std::vector<Library> libraries;
  for (const auto strategy : {single, multipass, atomic, ticket, mailbox}) {
    libraries.push_back(
        library_with(config_of(strategy, 64), {f32_sum(sizes[1]).in_mode(REDUX_MODE_FAST)}));
  }
  return libraries;
}

// What one thread does.
class Caller {
 public:
  Caller(const Digits& input, const std::vector<Library>& libraries, unsigned seed)
      : input_(input), libraries_(libraries), random_(seed) {}

  // Gives how many answers were right.
  int run(int calls) {
    cuda(cudaSetDevice(0));
    int right = 0;
    for (int done = 0; done < calls; done += streams_each * calls_in_a_batch) {
      std::array<std::shared_ptr<CUstream_st>, streams_each> streams;
      std::ranges::generate(streams, make_stream);
      expected_.clear();
      for (const auto& stream : streams) queue_batch(stream.get());
      std::vector<float> totals(expected_.size());
      for (const auto& stream : streams) cuda(cudaStreamSynchronize(stream.get()));
      cuda(cudaMemcpyAsync(totals.data(), totals_.get(), totals.size() * sizeof(float),
                           cudaMemcpyDeviceToHost, streams[0].get()));
      cuda(cudaStreamSynchronize(streams[0].get()));
      for (std::size_t i = 0; i < totals.size(); ++i) right += totals[i] == expected_[i];
    }
    return right;
  }

 private:
  // The graph and the workspace are destroyed with their work queued.
  void queue_batch(cudaStream_t stream) {
    const auto queue = [&](int calls, Workspace* workspace) {
      for (int i = 0; i < calls; ++i) call(stream, workspace);
    };
    Workspace workspace(stream);
    queue(calls_in_a_batch - 25, nullptr);
    queue(10, &workspace);
    const auto captured = [&] {
      queue(10, nullptr);
      queue(5, &workspace);
    };
    const Graph graph(stream, captured, cudaStreamCaptureModeThreadLocal);
    cuda(cudaGraphLaunch(graph.instantiate().get(), stream));
  }

  void call(cudaStream_t stream, Workspace* workspace) {
    const Library& library = libraries_[random_() % libraries_.size()];
    const std::size_t size = sizes.at(random_() % sizes.size());
    const std::size_t offset = random_() % most_offset;
    float* total = totals_.get() + expected_.size();
    expected_.push_back(input_.sum(offset, size));
    Options options(Mode::fast);
    options.workspace = workspace;
    if (workspace || random_() % 8 != 0) {
      return library.sum(input_.at(offset), size, total, stream, options);
    }
    library.plan({Op::sum, Dtype::f32, size, Mode::fast}, stream)(input_.at(offset), total, stream);
  }

  const Digits& input_;
  const std::vector<Library>& libraries_;
  std::mt19937 random_;
  DeviceArray<float> totals_{std::size_t{streams_each} * calls_in_a_batch};
  std::vector<float> expected_;
};

struct Footprint {
  double host_kib;
  double gpu_kib;
};

Footprint footprint() {
  cuda(cudaDeviceSynchronize());
  const struct mallinfo2 heap = mallinfo2();
  return {double(heap.uordblks + heap.hblkhd) / 1024, -double(free_gpu_bytes()) / 1024};
}

// Driver 580 loses 208 bytes of host memory for each graph that has held a user object, as one with
// our scratch must. This measures that, with no call of ours.
double drivers_own_leak_kib(int graphs) {
  const auto stream = make_stream();
  const auto hold_an_object = [&] {
    cudaStreamCaptureStatus status{};
    cudaGraph_t graph = nullptr;
    cudaUserObject_t object = nullptr;
    cuda(cudaStreamGetCaptureInfo(stream.get(), &status, nullptr, &graph));
    cuda(cudaUserObjectCreate(
        &object, nullptr, [](void*) {}, 1, cudaUserObjectNoDestructorSync));
    cuda(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    delay(0, stream.get());
  };
  const auto run = [&] {
    for (int i = 0; i < graphs; ++i) {
      cuda(cudaGraphLaunch(Graph(stream.get(), hold_an_object).instantiate().get(), stream.get()));
      cuda(cudaStreamSynchronize(stream.get()));
    }
    return footprint().host_kib;
  };
  const double warm = run();
  return run() - warm;
}

using Soak = GpuTest;

TEST_F(Soak, AMillionCallsAreRightAndLeaveNothingBehind) {
  const Digits input;
  const std::vector<Library> libraries = make_libraries();
  std::vector<Caller> callers;
  callers.reserve(threads);
  for (int i = 0; i < threads; ++i) callers.emplace_back(input, libraries, i);
  const auto run = [&](int calls) {
    std::vector<std::future<int>> counts;
    counts.reserve(threads);
    for (Caller& caller : callers)
      counts.push_back(std::async(std::launch::async, &Caller::run, &caller, calls / threads));
    for (auto& right : counts) EXPECT_EQ(right.get(), calls / threads);
    return footprint();
  };

  // Pools grow now and then, when more is in use at once than ever before. A leak grows all along.
  constexpr int a_fifth = 200'000;
  const double drivers_kib = drivers_own_leak_kib(a_fifth / calls_in_a_batch);
  std::vector<double> host_growth;
  std::vector<double> gpu_growth;
  Footprint before = run(a_fifth);
  for (int fifth = 0; fifth < 5; ++fifth) {
    const Footprint after = run(a_fifth);
    host_growth.push_back(after.host_kib - before.host_kib);
    gpu_growth.push_back(after.gpu_kib - before.gpu_kib);
    before = after;
  }
  fmt::print(
      "KiB gained in each fifth: {:.0f} on the host ({:.0f} by the driver alone), and {:.0f} on "
      "the GPU\n",
      fmt::join(host_growth, ", "), drivers_kib, fmt::join(gpu_growth, ", "));
  EXPECT_LT(std::ranges::min(host_growth), drivers_kib + 32);
  EXPECT_LE(std::ranges::min(gpu_growth), 0);
}

}  // namespace
}  // namespace redux::test
