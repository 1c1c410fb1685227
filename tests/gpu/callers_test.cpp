// Streams, threads, graphs, workspaces and lifetimes, on a GPU.
#include <random>
#include <set>
#include <thread>

#include "tests/gpu/gpu_test.hpp"

namespace redux::test {
namespace {

using testing::Each;

constexpr std::size_t size = 1 << 20;

DeviceArray<float> constant(float value) { return DeviceArray(std::vector(size, value)); }

class Callers : public GpuTest, public testing::WithParamInterface<core::Strategy> {
 protected:
  static Plan make_plan() {
    Plan plan = library_with(config_of(GetParam()), {f32_sum(size).in_mode(REDUX_MODE_FAST)})
                    .plan({Op::sum, Dtype::f32, size, Mode::fast});
    EXPECT_EQ(plan.choice().match, Match::same_shape);
    return plan;
  }

  // Each thread sums its own input many times, on the stream that `stream_for` gives it.
  static void race_two_threads(const std::function<std::shared_ptr<CUstream_st>()>& stream_for) {
    constexpr int calls = 100;
    const Plan plan = make_plan();
    const std::array inputs = {constant(1), constant(2)};
    const std::array totals = {DeviceArray<float>(calls), DeviceArray<float>(calls)};
    const std::array streams = {stream_for(), stream_for()};
    const auto work = [&](int who) {  // on a new thread, which has no context
      for (int i = 0; i < calls; ++i)
        plan(inputs.at(who).get(), totals.at(who).get() + i, streams.at(who).get());
    };
    std::array threads = {std::thread(work, 0), std::thread(work, 1)};
    for (std::thread& thread : threads) thread.join();
    EXPECT_THAT(totals[0].read(calls), Each(1 << 20));
    EXPECT_THAT(totals[1].read(calls), Each(1 << 21));
  }
};

TEST_P(Callers, OnePlanServesTwoStreamsAtOnce) { race_two_threads(make_stream); }

TEST_P(Callers, TwoThreadsShareAStream) {
  race_two_threads([stream = make_stream()] { return stream; });
}

TEST_P(Callers, ThreadsWithNoContextShareTheDefaultStream) {
  race_two_threads([] { return nullptr; });
}

TEST_P(Callers, NeighbouringKernelsSeeFinalValues) {
  constexpr int rounds = 50;
  const Plan plan = make_plan();
  const auto stream = make_stream();
  const DeviceArray<float> input(size);
  const DeviceArray<float> total;
  const DeviceArray<float> seen(rounds);
  for (int i = 0; i < rounds; ++i) {
    fill(input.get(), size, float(i % 8), stream.get());
    plan(input.get(), total.get(), stream.get());
    // This reduction feeds the next, with nothing but dependent launch between them.
    plan(input.get(), input.get(), stream.get());
    max(input.get(), 1, total.get(), stream.get());
    copy_one(total.get(), seen.get() + i, stream.get());
  }
  for (int i = 0; i < rounds; ++i) EXPECT_EQ(seen[i], float(i % 8) * size);
}

TEST_P(Callers, QueuedWorkOutlivesItsStreamPlanAndWorkspace) {
  constexpr int streams = 300;  // more than have a workspace of their own
  const auto input = constant(1);
  const DeviceArray<float> totals(2 * streams);
  {
    const Plan plan = make_plan();
    for (int i = 0; i < streams; ++i) {
      const auto stream = make_stream();
      delay(i < 4 ? 30 : 0, stream.get());
      plan(input.get(), totals.get() + i, stream.get());
      if (i % 50 == 0) {
        Workspace workspace;
        plan(input.get(), totals.get() + streams + i / 50, stream.get(), workspace);
      }
    }
  }
  EXPECT_THAT(totals.read(streams + streams / 50), Each(size));
}

TEST_P(Callers, AGraphOutlivesItsPlanAndSeesTheCurrentInput) {
  const auto stream = make_stream();
  const DeviceArray<float> input(size);
  const DeviceArray<float> totals(2);
  const auto instance = Graph(stream.get(), [&] {
                          Workspace workspace;
                          make_plan()(input.get(), totals.get(), stream.get());
                          make_plan()(input.get(), totals.get() + 1, stream.get(), workspace);
                        }).instantiate();
  for (const float value : {1.0F, 3.0F}) {
    fill(input.get(), size, value, stream.get());
    cuda(cudaGraphLaunch(instance.get(), stream.get()));
    EXPECT_THAT(totals.read(2), Each(value * size));
  }
}

TEST_P(Callers, TwoInstancesOfAGraphRunAtOnce) {
  const std::array streams = {make_stream(), make_stream()};
  const auto input = constant(1);
  const DeviceArray<float> totals(20);
  const Plan plan = make_plan();
  const Graph graph(streams[0].get(), [&] {
    for (int i = 0; i < 20; ++i) plan(input.get(), totals.get() + i, streams[0].get());
  });
  const std::array instances = {graph.instantiate(), graph.instantiate()};
  for (int i = 0; i < 10; ++i)
    cuda(cudaGraphLaunch(instances.at(i % 2).get(), streams.at(i % 2).get()));
  EXPECT_THAT(totals.read(20), Each(size));
}

TEST_P(Callers, AWorkspaceOverGarbageIsRight) {
  const auto input = constant(1);
  const DeviceArray<float> totals(3);
  const DeviceArray<char> memory(Workspace::bytes() + 1);
  Workspace workspace(memory.get() + 1, Workspace::bytes());
  const Plan plan = make_plan();
  for (int i = 0; i < 3; ++i) plan(input.get(), totals.get() + i, nullptr, workspace);
  EXPECT_THAT(totals.read(3), Each(size));
}

TEST_P(Callers, AWorkspaceOverMemoryThatIsStillBeingWrittenIsRight) {
  const auto stream = make_stream();
  const auto input = constant(1);
  const DeviceArray<float> total;
  const std::size_t floats = Workspace::bytes() / sizeof(float) + 1;
  const DeviceArray<float> memory(floats);
  const Plan plan = make_plan();
  fill(memory.get(), floats, 0, stream.get());  // loading a kernel would wait for the delay
  delay(50, stream.get());
  fill(memory.get(), floats, 1.5F, stream.get());
  Workspace workspace(memory.get(), Workspace::bytes());
  plan(input.get(), total.get(), stream.get(), workspace);
  EXPECT_EQ(total[0], size);
}

TEST_P(Callers, OneWorkspaceServesStreamsAndGraphsAtOnce) {
  constexpr int calls = 50;
  const std::array streams = {make_stream(), make_stream(), make_stream(), make_stream()};
  const std::array inputs = {constant(1), constant(2), constant(3), constant(4)};
  const DeviceArray<float> totals(streams.size() * calls);
  const DeviceArray<char> memory(Workspace::bytes());
  const Plan plan = make_plan();
  Workspace workspace(memory.get(), Workspace::bytes());
  const auto queue = [&](int who) {
    for (int i = 0; i < calls; ++i) {
      plan(inputs.at(who).get(), totals.get() + who * calls + i, streams.at(who).get(), workspace);
    }
  };
  const std::array graphs = {Graph(streams[0].get(), [&] { queue(0); }).instantiate(),
                             Graph(streams[1].get(), [&] { queue(1); }).instantiate()};
  for (const auto& stream : streams) delay(5, stream.get());
  for (const int who : {0, 1}) cuda(cudaGraphLaunch(graphs.at(who).get(), streams.at(who).get()));
  for (const int who : {2, 3}) queue(who);
  for (int who = 0; who < 4; ++who)
    EXPECT_THAT(totals.read(calls, who * calls), Each((who + 1) * size));
}

TEST_P(Callers, StreamsThatPassWorkspacesOnAreRight) {
  constexpr int calls = 4000;
  const std::array inputs = {constant(1), constant(2), constant(3)};
  const DeviceArray<float> totals(calls);
  const Plan plan = make_plan();
  std::vector<std::shared_ptr<CUstream_st>> streams(200);
  std::ranges::generate(streams, make_stream);
  std::vector<float> expected;
  for (int i = 0; i < calls; ++i) {
    cudaStream_t stream = streams[i % streams.size()].get();
    if (i % 5 == 0) {
      sum(inputs.at(i % 3).get(), rows(1, size), totals.get() + i, stream);
    } else {
      plan(inputs.at(i % 3).get(), totals.get() + i, stream);
    }
    expected.push_back(float(i % 3 + 1) * size);
  }
  EXPECT_TRUE(totals.read(calls) == expected);
}

INSTANTIATE_TEST_SUITE_P(Gpu, Callers, every_strategy(), strategy_name);

using Calls = GpuTest;

TEST_F(Calls, GiveTheSameBitsDirectlyAndInAGraph) {
  std::vector<float> values(7 * size + 3);
  std::mt19937 random(1);
  for (float& value : values) value = std::normal_distribution<float>()(random);
  const DeviceArray<float> input(values);
  const DeviceArray<float> totals(6);
  const auto stream = make_stream();
  float* total = totals.get();
  for (const auto strategy :
       {core::Strategy::mailbox, core::Strategy::ticket, core::Strategy::multipass}) {
    const Library library = library_with(config_of(strategy, 64), {f32_sum(values.size())});
    const auto call = [&] { library.sum(input.get(), values.size(), total++, stream.get()); };
    call();
    cuda(cudaGraphLaunch(Graph(stream.get(), call).instantiate().get(), stream.get()));
  }
  EXPECT_THAT(totals.read(6), Each(totals[0]));
  EXPECT_NEAR(totals[0], std::accumulate(values.begin(), values.end(), 0.0), 0.1);
}

TEST_F(Calls, RefuseHostMemoryAndLeaveTheContextWorking) {
  const auto input = constant(1);
  const DeviceArray<float> total;
  const auto stream = make_stream();
  float on_host = 0;
  const auto misuse = [&] { sum(input.get(), size, &on_host, stream.get()); };
  if (core::gpus().front().shares_page_tables) GTEST_SKIP() << "this GPU reaches host memory";
  EXPECT_THAT(misuse, throws_with<Error>("ordinary host memory"));
  const Graph graph(stream.get(),
                    [&] { EXPECT_THAT(misuse, throws_with<Error>("ordinary host memory")); });
  sum(input.get(), size, total.get());
  EXPECT_EQ(total[0], size);
}

TEST_F(Calls, TakePinnedManagedPooledAndGraphMemory) {
  const auto stream = make_stream();
  const DeviceArray<float> totals(3);
  void* pinned = nullptr;
  void* managed = nullptr;
  cuda(cudaMallocHost(&pinned, sizeof(float)));
  cuda(cudaMallocManaged(&managed, size * sizeof(float), cudaMemAttachGlobal));
  std::fill_n(static_cast<float*>(managed), size, 2.0F);
  sum(static_cast<float*>(managed), size, static_cast<float*>(pinned), stream.get());
  copy_one(static_cast<float*>(pinned), totals.get(), stream.get());

  float* total = totals.get() + 1;
  const auto sum_in_pooled_memory = [&] {
    void* pooled = nullptr;
    cuda(cudaMallocAsync(&pooled, (size + 1) * sizeof(float), stream.get()));
    auto* data = static_cast<float*>(pooled);
    fill(data, size, 2, stream.get());
    sum(data, size, data + size, stream.get());
    copy_one(data + size, total++, stream.get());
    cuda(cudaFreeAsync(pooled, stream.get()));
  };
  sum_in_pooled_memory();
  const auto instance = Graph(stream.get(), sum_in_pooled_memory).instantiate();
  cuda(cudaGraphLaunch(instance.get(), stream.get()));
  EXPECT_THAT(totals.read(3), Each(2 * size));
  cuda(cudaFreeHost(pinned));
  cuda(cudaFree(managed));
}

TEST_F(Calls, LeaveAnotherThreadsCaptureAlone) {
  const auto input = constant(1);
  const DeviceArray<float> totals(2);
  const std::array streams = {make_stream(), make_stream()};
  const auto instance =
      Graph(streams[0].get(), [&] {
        std::thread([&] { sum(input.get(), size, totals.get(), streams[1].get()); }).join();
        sum(input.get(), size, totals.get() + 1, streams[0].get());
      }).instantiate();
  cuda(cudaGraphLaunch(instance.get(), streams[0].get()));
  EXPECT_THAT(totals.read(2), Each(size));
}

TEST_F(Calls, KnowWhichDefaultStreamTheCallerMeans) {
  const auto input = constant(1);
  const DeviceArray<float> total;
  // The legacy stream could not be used while this one is captured.
  const auto instance = Graph(cudaStreamPerThread, [&] {
                          sum_on_per_thread_stream(input.get(), size, total.get());
                        }).instantiate();
  cuda(cudaGraphLaunch(instance.get(), nullptr));
  EXPECT_EQ(total[0], size);
}

TEST_F(Calls, DoNotWaitForOtherStreamsOnceTheirKernelsAreLoaded) {
  constexpr int streams = 12;  // enough for the library to need more memory
  const auto input = constant(1);
  const DeviceArray<float> totals(streams);
  const Plan plan({Op::sum, Dtype::f32, size});
  const auto busy = make_stream();
  std::vector<std::shared_ptr<CUstream_st>> others(streams);
  std::ranges::generate(others, make_stream);
  delay(1000, busy.get());
  for (int i = 0; i < streams; ++i) plan(input.get(), totals.get() + i, others[i].get());
  EXPECT_EQ(cudaStreamQuery(busy.get()), cudaErrorNotReady);
  EXPECT_THAT(totals.read(streams), Each(size));
}

// These need a process of their own.
class FreshProcess : public GpuTest {
 protected:
  static void expect_true(bool (*check)()) {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(std::exit(check() ? 0 : 1), testing::ExitedWithCode(0), "");
  }
};

TEST_F(FreshProcess, MakesItsFirstCallUnderCapture) {
  expect_true([] {
    const auto stream = make_stream();
    const auto input = constant(1);
    const DeviceArray<float> total;
    const auto instance = Graph(stream.get(), [&] {
                            sum(input.get(), size, total.get(), stream.get());
                          }).instantiate();
    fill(input.get(), size, 5, stream.get());
    cuda(cudaGraphLaunch(instance.get(), stream.get()));
    return total[0] == 5 * size;
  });
}

TEST_F(FreshProcess, ExitsWithWorkInFlight) {
  expect_true([] {
    // These two are destroyed at exit, and the rest never.
    static const Plan plan({Op::sum, Dtype::f32, size});
    static Workspace workspace;
    const auto& input = *new auto(constant(1));
    const auto& totals = *new DeviceArray<float>(1024);
    cudaStream_t stream = (new auto(make_stream()))->get();
    const auto calls = [&] {
      plan(input.get(), totals.get(), stream);
      plan(input.get(), totals.get(), stream, workspace);
      sum(input.get(), rows(1024, 1024), totals.get(), stream);
    };
    const auto& instance = *new auto(Graph(stream, calls).instantiate());
    delay(500, stream);
    cuda(cudaGraphLaunch(instance.get(), stream));
    calls();
    return cudaStreamQuery(stream) == cudaErrorNotReady;
  });
}

TEST_F(FreshProcess, SurvivesADeviceReset) {
  expect_true([] {
    const auto is_right = [] {
      // These take the addresses that the reset freed.
      const DeviceArray<float> bystander(std::vector(16 * size, 7.0F));
      const DeviceArray<float> total;
      sum(constant(1).get(), size, total.get());
      return total[0] == size && bystander.read(16 * size) == std::vector(16 * size, 7.0F);
    };
    return is_right() && cudaDeviceReset() == cudaSuccess && is_right();
  });
}

}  // namespace
}  // namespace redux::test
