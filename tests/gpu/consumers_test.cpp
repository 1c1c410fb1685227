// The caller's next kernel sees our results, even if it starts as early as it may and never waits.
#include <numeric>

#include "tests/gpu/gpu_test.hpp"
#include "tests/gpu/sorts.hpp"

namespace redux::test {
namespace {

class Consumers : public GpuTest, public testing::WithParamInterface<Sort> {
 protected:
  static constexpr std::size_t size = 4096 * 16384;
  static constexpr std::size_t scratch_bytes = 16 << 20;
};

TEST_P(Consumers, SortWhatWasReduced) {
  const auto stream = make_stream();
  const DeviceArray<float> input(size);
  const DeviceArray<float> results(size / 512);
  const DeviceArray<char> scratch(scratch_bytes);
  const DeviceArray offsets(std::vector<std::size_t>{0, size / 4, size / 2, size / 4 * 3, size});
  fill(input.get(), size, 1, stream.get());

  const auto expect_sorted = [&](const Shape& shape, const Options& options, std::size_t each) {
    // A spare key, since one alone takes no sorting.
    const std::size_t count = shape.results();
    for (int turn = 0; turn < 5; ++turn) {
      fill(results.get(), count, 1e30F, stream.get());
      fill(results.get() + count, 1, 1e20F, stream.get());
      sum(input.get(), shape, results.get(), stream.get(), options);
      GetParam()(results.get(), int(count + 1), scratch.get(), scratch_bytes, stream.get());
      std::vector<float> sorted(count, float(each));
      sorted.push_back(1e20F);
      ASSERT_TRUE(results.read(count + 1) == sorted) << count << " sums of " << each;
    }
  };
  expect_sorted(rows(4096, 16384), {}, 16384);
  expect_sorted(rows(4, size / 4), {}, size / 4);
  expect_sorted(rows(65536, 4, 1024), {}, 4);
  expect_sorted(columns(16384, 4096), {}, 16384);
  expect_sorted(segments(offsets.get(), 4, size), {}, size / 4);
  for (const Mode mode : {Mode::repeatable, Mode::exact}) {
    expect_sorted(size, mode, size);
    expect_sorted(4096, mode, 4096);
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, Consumers,
                         testing::Values(sorts_80.by_cub, sorts_80.by_thrust, sorts_90.by_cub,
                                         sorts_90.by_thrust),
                         [](const auto& test) {
                           return fmt::format("{}_for_sm_{}",
                                              test.index % 2 == 0 ? "cub" : "thrust",
                                              test.index < 2 ? 80 : 90);
                         });

}  // namespace
}  // namespace redux::test
