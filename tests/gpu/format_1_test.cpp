// The first release's table, refreshed as a user would, and then run with no compiler.
#include "tests/release/format_1.hpp"

#include <gmock/gmock.h>

#include <algorithm>

#include "runtime/src/system/files.hpp"
#include "tests/gpu/gpu_test.hpp"
#include "tests/support/process.hpp"

namespace redux::test {
namespace {

class FirstTable : public GpuTest {
 protected:
  static constexpr std::size_t size = format_1::size;
  static constexpr std::int64_t peak_at = 77'777;

  void SetUp() override {
    GpuTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    if (core::gpus().front().model.arch != 90) GTEST_SKIP() << "the table's cubins are for sm_90";

    // Whole numbers, so that each sum is the same in any order.
    for (std::size_t i = 0; i < size; ++i) numbers.push_back(float(i % 7));
    numbers[peak_at] = 1000;
    // Ragged: each segment is longer than the one before.
    for (std::size_t i = 0; i <= format_1::runs; ++i)
      offsets.push_back(int(i * i * size / (format_1::runs * format_1::runs)));
  }

  // Which result an element goes into.
  std::size_t run_of(std::size_t i, const Shape& shape) const {
    switch (shape.handle()->layout) {
      case REDUX_LAYOUT_ROWS: return i / format_1::run_length;
      case REDUX_LAYOUT_COLUMNS: return i % format_1::runs;
      case REDUX_LAYOUT_SEGMENTS:
        return std::ranges::upper_bound(offsets, int(i)) - offsets.begin() - 1;
      default: return 0;
    }
  }

  std::vector<float> values_of(const Problem& problem) const {
    if (problem.op == Op::argmax) return {numbers[peak_at]};
    std::vector<float> sums(problem.shape.results());
    for (std::size_t i = 0; i < size; ++i) sums[run_of(i, problem.shape)] += numbers[i];
    return sums;
  }

  std::vector<float> numbers;
  std::vector<int> offsets;
};

TEST_F(FirstTable, GivesRightAnswersWithNoCompilerDirectlyAndUnderCapture) {
  const ScratchFolder folder;
  const std::string table = folder / "app.redux";
  core::replace_file(table, core::read_file(format_1::file("app.redux")).value());
  const ScopedVariable forbidden("REDUX_NO_COMPILE", "1");
  EXPECT_THAT(
      [&] {
        Library({table}, {.isolated = true}).plan({Op::sum, Dtype::f32, size});
      },
      testing::ThrowsMessage<Error>(testing::HasSubstr("`redux-tune refresh " + table + "`")));
  const Finished refresh =
      Process("CUDA_VISIBLE_DEVICES= " + tuner_path() + " refresh " + table).wait();
  ASSERT_EQ(refresh.status, 0) << refresh.err;

  const Library library({table}, {.isolated = true});
  const DeviceArray input(numbers);
  const DeviceArray cuts(offsets);
  const auto stream = make_stream();

  for (const Problem& problem : format_1::problems(cuts.get())) {
    const Plan plan = library.plan(problem);
    SCOPED_TRACE(plan.choice().config);
    EXPECT_EQ(plan.choice().source, table);
    const bool has_index = problem.op == Op::argmax;

    for (const bool is_captured : {false, true}) {
      const DeviceArray<float> values(problem.shape.results());
      const DeviceArray<std::int64_t> index;
      const auto call = [&] {
        plan(input.get(), problem.shape, values.get(), has_index ? index.get() : nullptr,
             stream.get());
      };
      if (is_captured) {
        cuda(cudaGraphLaunch(Graph(stream.get(), call).instantiate().get(), stream.get()));
      } else {
        call();
      }
      EXPECT_EQ(values.read(problem.shape.results()), values_of(problem)) << is_captured;
      EXPECT_EQ(index[0], has_index ? peak_at : -1) << is_captured;
    }
  }
}

}  // namespace
}  // namespace redux::test
