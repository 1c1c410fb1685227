// The tuner's own reference, and its view of times.
#include <bit>
#include <cmath>

#include "tests/support/reference.hpp"
#include "tests/support/samples.hpp"
#include "tuner/measure/dataset.hpp"
#include "tuner/measure/statistics.hpp"

namespace redux::test {
namespace {

using tuner::Dataset;
using tuner::decode;
using tuner::encode;

TEST(Scalar, KnowsEachFormat) {
  EXPECT_EQ(decode(REDUX_F16, 0x7bff), 65504);
  EXPECT_EQ(decode(REDUX_F16, 0x8001), -0x1p-24L);
  EXPECT_EQ(decode(REDUX_BF16, 0x3fc0), 1.5);
  EXPECT_EQ(decode(REDUX_I8, 0xffff80), -128);
  EXPECT_EQ(decode(REDUX_U64, ~0ULL), 0x1p64L - 1);
  EXPECT_EQ(encode(REDUX_F32, 0.1L), std::bit_cast<std::uint32_t>(0.1F));
  EXPECT_EQ(encode(REDUX_F64, -5e-324), std::bit_cast<std::uint64_t>(-5e-324));
  EXPECT_EQ(encode(REDUX_F16, 65520), 0x7c00);
  EXPECT_EQ(encode(REDUX_F16, 2049), encode(REDUX_F16, 2048));
  for (std::uint64_t bits = 0; bits <= 0xffff; ++bits) {
    const Number number = decode(REDUX_F16, bits);
    ASSERT_TRUE(std::isnan(number) || encode(REDUX_F16, number) == bits) << bits;
  }
}

// The answer of a kernel that reads elements [first, end) of the dataset, guards included.
tuner::Answer answer_of(const Dataset& dataset, const core::Problem& problem, std::int64_t first,
                        std::int64_t end) {
  const tuner::Recipe& recipe = dataset.recipe();
  std::vector<Number> numbers;
  for (std::int64_t i = first; i < end; ++i) {
    const bool is_outside = i < 0 || i >= std::int64_t(recipe.size);
    const std::uint64_t inside = recipe.marker == std::uint64_t(i)
                                     ? dataset.marker()
                                     : dataset.pattern()[(recipe.offset + i) % Dataset::period];
    numbers.push_back(decode(problem.dtype, is_outside ? dataset.guard() : inside));
  }
  const Expected found =
      reduce_on_host(problem.at_size(numbers.size()), to_bytes(problem.dtype, numbers).data());
  return {encode(problem.accumulator, found.value), numbers.empty() ? -1 : found.index + first};
}

TEST(Datasets, PassARightKernelAndCatchOneThatMisreadsEitherEnd) {
  constexpr std::int64_t size = 9001;
  for (const core::OpInfo& op : core::ops) {
    for (const core::DtypeInfo& dtype : core::dtypes) {
      const core::Problem problem = problem_of(op.id, dtype.id, size);
      SCOPED_TRACE(core::describe(problem));
      std::set<std::pair<int, int>> uncaught = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};
      for (const tuner::Recipe& recipe : tuner::recipes(problem, tuner::Phase::final)) {
        if (recipe.size > size) continue;
        const Dataset dataset(problem, recipe);
        const auto end = std::int64_t(recipe.size);
        ASSERT_EQ(dataset.fault_in(answer_of(dataset, problem, 0, end)), std::nullopt);
        ASSERT_NE(dataset.fault_in(dataset.poison()), std::nullopt);
        std::erase_if(uncaught, [&](const auto& slip) {
          return dataset.fault_in(answer_of(dataset, problem, slip.first, end + slip.second))
              .has_value();
        });
      }
      EXPECT_THAT(uncaught, testing::IsEmpty());
    }
  }
}

TEST(Datasets, CatchOneElementDroppedFromABillion) {
  const std::uint64_t size = Dataset::period * 122'790;  // whole periods, which sum to zero
  const Dataset dataset(f32_sum(size), {.size = size, .seed = 1});
  EXPECT_EQ(dataset.fault_in({encode(REDUX_F32, 0)}), std::nullopt);
  EXPECT_NE(dataset.fault_in({encode(REDUX_F32, 1)}), std::nullopt);
  EXPECT_NE(dataset.fault_in({encode(REDUX_F32, -1)}), std::nullopt);
}

TEST(Datasets, HoldTenthsToTheErrorBound) {
  const Dataset dataset(f32_sum(1'000'000'000), {.size = 1'000'000'000, .tenths = true});
  EXPECT_EQ(dataset.fault_in({encode(REDUX_F32, 100000192)}), std::nullopt);
  EXPECT_NE(dataset.fault_in({encode(REDUX_F32, 100000208)}), std::nullopt);
}

TEST(Times, IgnoreAnOutlier) {
  const db::Timing timing = tuner::summarise({4.0, 4.1, 3.9, 4.0, 900}, false);
  EXPECT_EQ(timing.time_us, 4.0);
  EXPECT_NEAR(timing.noise_us, 0.083, 0.001);
}

TEST(Times, CannotBeZeroOrBeatTheMemory) {
  core::Problem problem = f32_sum(10'000'000);
  EXPECT_TRUE(tuner::is_possible(12, problem, h100()));
  EXPECT_FALSE(tuner::is_possible(10, problem, h100()));
  problem.input = REDUX_WARM;
  EXPECT_TRUE(tuner::is_possible(10, problem, h100()));
  EXPECT_FALSE(tuner::is_possible(0, problem, h100()));
}

}  // namespace
}  // namespace redux::test
