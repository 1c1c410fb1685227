// The tuner's own reference, and its view of times.
#include <bit>
#include <cmath>

#include "tests/support/reference.hpp"
#include "tests/support/samples.hpp"
#include "tuner/measure/statistics.hpp"
#include "tuner/verify/dataset.hpp"

namespace redux::test {
namespace {

using tuner::Dataset;
using tuner::decode;
using tuner::encode;

TEST(Scalar, KnowsEachFormat) {
  EXPECT_EQ(decode(REDUX_DTYPE_F16, 0x7bff), 65504);
  EXPECT_EQ(decode(REDUX_DTYPE_F16, 0x8001), -0x1p-24L);
  EXPECT_EQ(decode(REDUX_DTYPE_BF16, 0x3fc0), 1.5);
  EXPECT_EQ(decode(REDUX_DTYPE_I8, 0xffff80), -128);
  EXPECT_EQ(decode(REDUX_DTYPE_U64, ~0ULL), 0x1p64L - 1);
  EXPECT_EQ(encode(REDUX_DTYPE_F32, 0.1L), std::bit_cast<std::uint32_t>(0.1F));
  EXPECT_EQ(encode(REDUX_DTYPE_F64, -5e-324), std::bit_cast<std::uint64_t>(-5e-324));
  EXPECT_EQ(encode(REDUX_DTYPE_F16, 65520), 0x7c00);
  EXPECT_EQ(encode(REDUX_DTYPE_F16, 2049), encode(REDUX_DTYPE_F16, 2048));
  EXPECT_EQ(decode(REDUX_DTYPE_F8E4M3, 0x7e), 448);
  EXPECT_TRUE(std::isnan(decode(REDUX_DTYPE_F8E4M3, 0xff)));
  EXPECT_EQ(decode(REDUX_DTYPE_F8E5M2, 0x7b), 57344);
  EXPECT_EQ(decode(REDUX_DTYPE_F8E5M2, 0xfc), -INFINITY);
  for (std::uint64_t bits = 0; bits <= 0xffff; ++bits) {
    const Number number = decode(REDUX_DTYPE_F16, bits);
    ASSERT_TRUE(std::isnan(number) || encode(REDUX_DTYPE_F16, number) == bits) << bits;
  }
}

// The answer of a kernel that reads elements [first, end) of the dataset, guards included.
tuner::Answer answer_of(const Dataset& dataset, std::int64_t first, std::int64_t end) {
  const tuner::Recipe& recipe = dataset.recipe();
  const auto element = [&](std::uint64_t start, std::int64_t i) {
    const bool is_outside = i < 0 || i >= std::int64_t(recipe.shape.length);
    const std::uint64_t inside = recipe.marker == std::uint64_t(i)
                                     ? dataset.marker()
                                     : dataset.pattern()[(start + i) % Dataset::period];
    return decode(dataset.problem().dtype, is_outside ? dataset.guard() : inside);
  };
  std::vector<tuner::Term> terms;
  const bool has_other = core::info(dataset.problem().op).operands == 2;
  for (std::int64_t i = first; i < end; ++i) {
    terms.push_back({element(recipe.offset, i),
                     has_other ? element(recipe.offset + dataset.second_start(), i) : 0, 1,
                     std::uint64_t(i)});
  }
  return answer_from(tuner::expected_of(dataset.problem(), terms));
}

// How many of four kernels, each off by one at an end, would pass.
std::size_t slips_uncaught(const core::Problem& problem) {
  std::set<std::pair<int, int>> uncaught = {{1, 0}, {0, -1}, {-1, 0}, {0, 1}};
  for (const tuner::Recipe& recipe : tuner::recipes(problem, tuner::Phase::final)) {
    if (recipe.shape.length > problem.size()) continue;
    const Dataset dataset(problem, recipe);
    const Expected expected = dataset.expected(dataset.run_of(0));
    const auto end = std::int64_t(recipe.shape.length);
    EXPECT_EQ(expected.fault_in(answer_of(dataset, 0, end)), std::nullopt)
        << core::describe(problem);
    EXPECT_NE(expected.fault_in(expected.poison()), std::nullopt) << core::describe(problem);
    std::erase_if(uncaught, [&](const auto& slip) {
      return expected.fault_in(answer_of(dataset, slip.first, end + slip.second)).has_value();
    });
  }
  return uncaught.size();
}

TEST(Datasets, PassARightKernelAndCatchOneThatMisreadsEitherEnd) {
  for (const core::OpInfo& op : core::ops) {
    for (const core::Dtype dtype :
         {REDUX_DTYPE_F32, REDUX_DTYPE_BF16, REDUX_DTYPE_F8E5M2, REDUX_DTYPE_I8, REDUX_DTYPE_U64}) {
      if (!core::takes(op.id, dtype)) continue;
      EXPECT_EQ(slips_uncaught(problem_of(op.id, dtype, 9001)), 0) << op.name << dtype;
    }
    if (!op.can_skip_nan()) continue;
    EXPECT_EQ(slips_uncaught(problem_of(core::skipping_nan(op.id), REDUX_DTYPE_F16, 9001)), 0)
        << op.name;
  }
  EXPECT_EQ(slips_uncaught(problem_of(REDUX_OP_SUM, REDUX_DTYPE_F32, 9001, REDUX_MODE_EXACT)), 0);
  EXPECT_EQ(slips_uncaught(problem_of(REDUX_OP_SUM, REDUX_DTYPE_BOOL, 9001)), 0);
}

TEST(Datasets, CatchOneElementDroppedFromABillion) {
  const std::uint64_t size = Dataset::period * 122'790;  // whole periods, which sum to zero
  const Expected expected = Dataset(f32_sum(size), {.shape = size, .seed = 1}).expected({0, size});
  EXPECT_EQ(expected.fault_in({encode(REDUX_DTYPE_F32, 0)}), std::nullopt);
  EXPECT_NE(expected.fault_in({encode(REDUX_DTYPE_F32, 1)}), std::nullopt);
  EXPECT_NE(expected.fault_in({encode(REDUX_DTYPE_F32, -1)}), std::nullopt);
}

TEST(Datasets, HoldTenthsToTheErrorBound) {
  const Expected expected =
      Dataset(f32_sum(1'000'000'000), {.shape = 1'000'000'000, .tenths = true})
          .expected({0, 1'000'000'000});
  EXPECT_EQ(expected.fault_in({encode(REDUX_DTYPE_F32, 100000192)}), std::nullopt);
  EXPECT_NE(expected.fault_in({encode(REDUX_DTYPE_F32, 100000208)}), std::nullopt);
}

// The kernels are held to the reference, and here the reference to answers worked out by hand.
TEST(Reference, GivesTheAnswersThatTheManualPromises) {
  constexpr Number infinity = HUGE_VALL;
  const std::vector<std::tuple<std::string, core::Dtype, std::vector<Number>, std::vector<Number>>>
      answers = {
          {"sum", REDUX_DTYPE_I32, {0x1p30, 0x1p30, 0x1p30, 0x1p30}, {0x1p32}},
          {"min", REDUX_DTYPE_F32, {0.0L, -0.0L}, {-0.0L}},
          {"max", REDUX_DTYPE_F64, {3, NAN, 7}, {NAN}},
          {"max", REDUX_DTYPE_I8, {}, {-128}},
          {"argmax", REDUX_DTYPE_I64, {2, 3, 0, 3}, {3, 1}},
          {"nanargmin", REDUX_DTYPE_F32, {NAN, infinity}, {infinity, 1}},
          {"nanargmin", REDUX_DTYPE_F32, {NAN}, {NAN, -1}},
          {"prod", REDUX_DTYPE_I8, {-2, 3, 100}, {-600}},
          {"nanprod", REDUX_DTYPE_F32, {NAN}, {1}},
          {"all", REDUX_DTYPE_F32, {NAN, 1}, {1}},
          {"any", REDUX_DTYPE_F32, {-0.0L}, {0}},
          {"count_nonzero", REDUX_DTYPE_U8, {0, 128, 1}, {2}},
          {"bit_and", REDUX_DTYPE_I8, {}, {-1}},
          {"bit_or", REDUX_DTYPE_U8, {1, 4}, {5}},
          {"bit_xor", REDUX_DTYPE_U8, {3, 6}, {5}},
          {"asum", REDUX_DTYPE_I8, {-128, 1}, {129}},
          {"absmax", REDUX_DTYPE_I8, {-128, 127}, {128}},
          {"absmax", REDUX_DTYPE_F32, {}, {0}},
          {"sumsq", REDUX_DTYPE_F32, {3, -4}, {25}},
          {"norm", REDUX_DTYPE_F64, {0x3p1000L, 0x4p1000L}, {0x5p1000L}},
          {"mean", REDUX_DTYPE_F32, {}, {NAN}},
          {"nanmean", REDUX_DTYPE_F32, {1, NAN, 2}, {1.5}},
          {"var", REDUX_DTYPE_F32, {2281.5, 2281.25}, {0.015625}},
          {"std", REDUX_DTYPE_U8, {1, 5}, {2}},
          {"logsumexp", REDUX_DTYPE_F64, {1000, 1000}, {1000.6931471805599453L}},
          {"logsumexp", REDUX_DTYPE_F32, {}, {-infinity}},
          {"minmax", REDUX_DTYPE_F8E4M3, {448, -0x1p-9L}, {-0x1p-9L, 448}},
          {"stats", REDUX_DTYPE_F32, {4, -2, 1}, {3, 1, 6, -2, 4}},
          {"stats", REDUX_DTYPE_F32, {1, infinity}, {2, infinity, NAN, 1, infinity}},
      };
  for (const auto& [op, dtype, input, outputs] : answers) {
    const Expected expected = reduce_on_host(problem_of(*core::op_named(op), dtype, input.size()),
                                             to_bytes(dtype, input).data());
    ASSERT_EQ(expected.words.size(), outputs.size()) << op;
    tuner::Answer answer{};
    for (std::size_t i = 0; i < outputs.size(); ++i)
      answer.at(i) = encode(expected.words[i].dtype, outputs[i]);
    EXPECT_EQ(expected.fault_in(answer), std::nullopt) << op;
  }
}

TEST(Times, IgnoreAnOutlier) {
  const db::Timing timing = tuner::summarise({4.0, 4.1, 3.9, 4.0, 900}, false);
  EXPECT_EQ(timing.time_us, 4.0);
  EXPECT_NEAR(timing.noise_us, 0.083, 0.001);
}

TEST(Times, ShowADisturbanceThatReachedTheMedian) {
  EXPECT_FALSE(tuner::is_held_up({4.0, 24, 24, 4.1, 3.9}));
  EXPECT_TRUE(tuner::is_held_up({24, 24, 24, 4.1, 3.9}));
}

TEST(Times, CannotBeZeroOrBeatTheMemory) {
  core::Problem problem = f32_sum(10'000'000);
  EXPECT_TRUE(tuner::is_possible(12, problem, h100()));
  EXPECT_FALSE(tuner::is_possible(10, problem, h100()));
  problem.input = REDUX_INPUT_WARM;
  EXPECT_TRUE(tuner::is_possible(10, problem, h100()));
  EXPECT_FALSE(tuner::is_possible(0, problem, h100()));
}

TEST(Reference, KeepsTheFactorsOfALongProductInRange) {
  const tuner::Expected product =
      tuner::expected_of(problem_of(REDUX_OP_PROD, REDUX_DTYPE_F32, 0),
                         {{32, 0, 100'001}, {0x1p-5L, 0, 100'000}, {-3, 0, 3}});
  EXPECT_EQ(product.words[0].value, -27 * 32);
}

}  // namespace
}  // namespace redux::test
