// Lists, segments of rows, an index and keys on a GPU. tests/python has many more, drawn at random.
#include <numeric>

#include "tests/gpu/gpu_test.hpp"
#include "tests/support/process.hpp"

namespace redux::test {

class RaggedCalls : public WithManagedMemory {};

}  // namespace redux::test

#include "tests/runtime/api/ragged_calls.hpp"

namespace redux::test {

// The longer tables need several copies, and do not fit in a workspace.
TEST_F(RaggedCalls, KeepTheirOwnTablesWhenTheyQueueUp) {
  std::vector<float> numbers(20);
  std::iota(numbers.begin(), numbers.end(), 0.0F);
  const DeviceArray<float> x(numbers);
  const DeviceArray<float> totals(numbers.size());
  const auto stream = make_stream();
  for (const std::size_t count : {3, 40'000}) {
    const auto call = [&](std::size_t i) {
      sum(list(std::vector<Value>(count, {x.get() + i, 1})), joined(), totals.get() + i,
          stream.get());
    };
    call(0);
    delay(300, stream.get());
    for (std::size_t i = 0; i < numbers.size(); ++i) call(i);
    if (count == 3) {
      EXPECT_EQ(cudaStreamQuery(stream.get()), cudaErrorNotReady);
    }
    for (std::size_t i = 0; i < numbers.size(); ++i) EXPECT_EQ(totals[i], i * count);
  }
}

TEST_F(RaggedCalls, AreCapturedAndSeeNewKeysAndIndices) {
  constexpr int size = 100'000;
  int* keys = put(std::vector<int>(size));
  const float* ones = put(std::vector<float>(size, 1));
  float* sums = put(std::vector<float>(size + 3));
  int* flags = put<int>({-1, -1});
  const auto stream = make_stream();
  const Graph graph(stream.get(), [&] {
    reduce_by_key(Op::sum, keys, ones, size, nullptr, sums + 3, flags, stream.get());
    sum(ones, segments_by_index(keys, 2, size, flags + 1), sums, stream.get());
    sum(list({{ones, size}, {ones, 7}}), joined(), sums + 2, stream.get());
    EXPECT_THAT([&] { sum(ones, segments_by_index(keys, 2, size), sums, stream.get()); },
                throws_with<Error>("under graph capture"));
  });
  const auto instance = graph.instantiate();
  const auto replay = [&] {
    cuda(cudaGraphLaunch(instance.get(), stream.get()));
    wait();
  };
  std::fill(keys + 60'000, keys + size, 1);
  replay();
  EXPECT_THAT(std::span(sums, 5), ElementsAre(60'000, 40'000, size + 7, 60'000, 40'000));
  EXPECT_THAT(std::span(flags, 2), ElementsAre(2, 0));
  keys[9] = 1;
  replay();
  EXPECT_THAT(std::span(sums + 3, 4), ElementsAre(9, 1, 59'990, 40'000));
  EXPECT_THAT(std::span(flags, 2), ElementsAre(4, 1));
}

class TunedRagged : public GpuTest,
                    public testing::WithParamInterface<std::tuple<const char*, const char*>> {};

// Among the finalists' checks are empty, tiny, misaligned and odd shapes.
TEST_P(TunedRagged, HasOnlyRightCandidates) {
  const ScratchFolder folder;
  const Finished tuned =
      Process(fmt::format("{} --db {} --effort quick --block-sizes 256 --unrolls 2 {} "
                          "--dtypes bf16 --shapes '{}'",
                          tuner_path(), folder / "ragged.db", std::get<0>(GetParam()),
                          std::get<1>(GetParam())))
          .wait();
  ASSERT_EQ(tuned.status, 0) << tuned.err;
  EXPECT_EQ(db::Connection(folder / "ragged.db", db::Access::recover, std::chrono::seconds(10))
                .query("SELECT count(*) FROM trials WHERE outcome != 'ok'")
                .scalar(),
            0);
}

INSTANTIATE_TEST_SUITE_P(OnAGpu, TunedRagged,
                         testing::Combine(testing::Values("--ops argmax", "--mode invariant"),
                                          testing::Values("list 300:3e6:power_law",
                                                          "each 300:3e6:one_huge",
                                                          "keys 1e4:3e6:power_law",
                                                          "row_segments 1e4:1e5x24:one_huge")));

}  // namespace redux::test
