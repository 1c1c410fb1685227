// Maps and host results on a GPU. tests/python has many more maps, drawn at random.
#include "tests/gpu/gpu_test.hpp"
#include "tests/support/map_samples.hpp"
#include "tests/support/process.hpp"

namespace redux::test {

class MapCalls : public WithManagedMemory {};

}  // namespace redux::test

#include "tests/runtime/api/map_calls.hpp"

namespace redux::test {

TEST_F(MapCalls, KeepIntegersExactUnlessTheyAreDivided) {
  const std::int64_t* times =
      put<std::int64_t>({1'700'000'000'000'000'001, 1'700'000'000'000'000'004});
  EXPECT_EQ(host::mean(map("b - a", {{"a", times}, {"b", times + 1}}), 1), 3);
  const int* n = put<int>({1, 3});
  EXPECT_EQ(host::sum(map("n / 2", {{"n", n}}), 2), 2);
  EXPECT_EQ(host::sum<std::int64_t>(map("n / 2", {{"n", n}}), 2), 1);
  EXPECT_EQ(host::min<float>(map("n / 2", {{"n", n}}), 2), 0.5);
  EXPECT_EQ(host::count_nonzero(map("n / 2 == 1 && n % 2", {{"n", n}}), 2), 1);
  int* place = put<int>({-1});
  argmax(map("n / 4", {{"n", n}}), 2, nullptr, place);
  wait();
  EXPECT_EQ(*place, 1);
  EXPECT_EQ(host::sum(map("m / 2", {{"m", reinterpret_cast<bool*>(put<char>({1}))}}), 1), 0.5);
  EXPECT_EQ(host::sum(map("max(fabs(n - 2), 0) + sqrt(n * n)", {{"n", n}}), 2), 6);
}

TEST_F(MapCalls, AreCapturedWithTheirScalarsButNotToTheHost) {
  const auto stream = make_stream();
  const DeviceArray<float> ones(std::vector<float>(1'000'000, 1));
  const DeviceArray<float> total;
  const Graph graph(stream.get(), [&] {
    EXPECT_THAT([&] { host::sum(ones.get(), 10, stream.get()); },
                throws_with<Error>("under graph capture"));
    sum(map("log(x * s)", {{"x", ones.get()}, {"s", std::exp(2.0)}}), 999'999, total.get(),
        stream.get());
  });
  cuda(cudaGraphLaunch(graph.instantiate().get(), stream.get()));
  EXPECT_NEAR(total[0], 2 * 999'999, 4);
}

TEST_F(MapCalls, WaitOnTheHostForEarlierWork) {
  const auto stream = make_stream();
  const DeviceArray<float> data(1000);
  for (const float value : {1.0F, 2.0F}) {
    delay(5, stream.get());
    fill(data.get(), 1000, value, stream.get());
    EXPECT_EQ(host::sum(data.get(), 1000, stream.get()), 1000 * value);
  }
}

TEST_F(MapCalls, ReachTheHostAfterADeviceReset) {
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_EQ(host::sum(DeviceArray<float>({1, 2, 3}).get(), 3), 6);
    cuda(cudaDeviceReset());
    cuda(cudaSetDevice(0));
  }
}

class TunedMaps : public GpuTest, public testing::WithParamInterface<MapSample> {};

// The tuner checks every candidate against the values that a plain kernel writes out.
TEST_P(TunedMaps, HaveOnlyRightCandidates) {
  const ScratchFolder folder;
  const core::Problem problem = GetParam().problem();
  const std::string label = core::shape_label(core::typical_shape(problem.shape.layout, 37, 3001));
  const Finished tuned =
      Process(fmt::format("{} --db {} --effort quick --block-sizes 128 --unrolls 2 --mode {} --map "
                          "'{}' {} '{}'",
                          tuner_path(), folder / "maps.db", core::info(problem.mode).name,
                          GetParam().text,
                          problem.shape.layout == core::Layout::flat ? "--sizes" : "--shapes",
                          problem.mode == REDUX_MODE_EXACT ? "3001" : label))
          .wait();
  ASSERT_EQ(tuned.status, 0) << tuned.err;
  for (const db::TrialGroup& group :
       db::Database(folder / "maps.db", db::Access::recover).contents().trials) {
    for (const db::Trial& trial : group.trials)
      EXPECT_EQ(trial.outcome, "ok") << trial.config << trial.detail;
  }
}

INSTANTIATE_TEST_SUITE_P(OnAGpu, TunedMaps, testing::ValuesIn(map_samples()));
INSTANTIATE_TEST_SUITE_P(Invariant, TunedMaps, testing::ValuesIn(invariant_map_samples()));

}  // namespace redux::test
