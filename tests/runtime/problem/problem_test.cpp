// Problems and configs: what is valid, and how they are written.
#include "runtime/src/strategies/strategy.hpp"
#include "tests/support/samples.hpp"

namespace redux::test {
namespace {

using core::Config;
using core::Strategy;
using testing::HasSubstr;
using testing::Optional;

TEST(Problem, GetsAnAccumulatorAtLeastAsWideAsItsResult) {
  EXPECT_EQ(problem_of(REDUX_OP_SUM, REDUX_DTYPE_F16, 1).accumulator, REDUX_DTYPE_F32);
  EXPECT_EQ(problem_of(REDUX_OP_SUM, REDUX_DTYPE_I8, 1).accumulator, REDUX_DTYPE_I64);
  EXPECT_EQ(problem_of(REDUX_OP_SUM, REDUX_DTYPE_U8, 1).accumulator, REDUX_DTYPE_U64);
  EXPECT_EQ(problem_of(REDUX_OP_MAX, REDUX_DTYPE_F16, 1).accumulator, REDUX_DTYPE_F16);
  EXPECT_EQ(
      core::resolve({REDUX_OP_SUM, REDUX_DTYPE_F16, REDUX_DTYPE_AUTO}, REDUX_DTYPE_F64).accumulator,
      REDUX_DTYPE_F64);
  EXPECT_EQ(
      core::resolve({REDUX_OP_SUM, REDUX_DTYPE_I8, REDUX_DTYPE_AUTO}, REDUX_DTYPE_F64).accumulator,
      REDUX_DTYPE_I64);
  EXPECT_THAT(
      [] {
        core::resolve({REDUX_OP_SUM, REDUX_DTYPE_F64, REDUX_DTYPE_F32});
      },
      throws_with("cannot accumulate in f32"));
}

TEST(Problem, WidensIntegersOnlyWhereTheyCouldWrapOnTheWayToAFloat) {
  const auto widens = [](core::Op op, core::Dtype dtype, std::uint64_t length) {
    return core::resolve({op, dtype, REDUX_DTYPE_AUTO, {}, {}, length}, REDUX_DTYPE_F32)
               .accumulator == REDUX_DTYPE_F64;
  };
  EXPECT_FALSE(widens(REDUX_OP_SUM, REDUX_DTYPE_I32, (1ULL << 32) - 1));
  EXPECT_TRUE(widens(REDUX_OP_SUM, REDUX_DTYPE_I32, 1ULL << 32));
  EXPECT_TRUE(widens(REDUX_OP_ASUM, REDUX_DTYPE_I64, 1));
  EXPECT_FALSE(widens(REDUX_OP_DOT, REDUX_DTYPE_I16, 1ULL << 32));
  EXPECT_TRUE(widens(REDUX_OP_SUMSQ, REDUX_DTYPE_I32, 2));
  EXPECT_FALSE(widens(REDUX_OP_PROD, REDUX_DTYPE_I8, 8));
  EXPECT_TRUE(widens(REDUX_OP_PROD, REDUX_DTYPE_I8, 9));
  EXPECT_FALSE(widens(REDUX_OP_PROD, REDUX_DTYPE_BOOL, core::max_size));
}

TEST(Problem, RefusesAResultTypeThatWouldLoseTheAnswer) {
  const auto accepts = [](core::Op op, core::Dtype input, core::Dtype value) {
    try {
      return core::resolve_value(problem_of(op, input, 1), value) == value;
    } catch (const core::Error&) {
      return false;
    }
  };
  EXPECT_TRUE(accepts(REDUX_OP_SUM, REDUX_DTYPE_F32, REDUX_DTYPE_BF16));
  EXPECT_TRUE(accepts(REDUX_OP_SUM, REDUX_DTYPE_I64, REDUX_DTYPE_I8));
  EXPECT_TRUE(accepts(REDUX_OP_MAX, REDUX_DTYPE_U8, REDUX_DTYPE_I16));
  EXPECT_TRUE(accepts(REDUX_OP_MAX, REDUX_DTYPE_BF16, REDUX_DTYPE_F32));
  EXPECT_TRUE(accepts(REDUX_OP_ABSMAX, REDUX_DTYPE_I8, REDUX_DTYPE_U8));
  EXPECT_TRUE(accepts(REDUX_OP_MEAN, REDUX_DTYPE_I8, REDUX_DTYPE_F16));
  EXPECT_TRUE(accepts(REDUX_OP_ANY, REDUX_DTYPE_F32, REDUX_DTYPE_BOOL));
  EXPECT_FALSE(accepts(REDUX_OP_ABSMAX, REDUX_DTYPE_I8, REDUX_DTYPE_I8));
  EXPECT_FALSE(accepts(REDUX_OP_MEAN, REDUX_DTYPE_I32, REDUX_DTYPE_I32));
  EXPECT_FALSE(accepts(REDUX_OP_MAX, REDUX_DTYPE_F8E4M3, REDUX_DTYPE_F8E4M3));
  EXPECT_FALSE(accepts(REDUX_OP_STATS, REDUX_DTYPE_F32, REDUX_DTYPE_F64));
  EXPECT_FALSE(accepts(REDUX_OP_SUM, REDUX_DTYPE_F32, REDUX_DTYPE_EXACT_STATE));
  EXPECT_FALSE(accepts(REDUX_OP_SUM, REDUX_DTYPE_F32, REDUX_DTYPE_I32));
  EXPECT_FALSE(accepts(REDUX_OP_SUM, REDUX_DTYPE_F32, REDUX_DTYPE_F64));  // its accumulator is f32
  EXPECT_FALSE(accepts(REDUX_OP_SUM, REDUX_DTYPE_I32, REDUX_DTYPE_F16));
  EXPECT_FALSE(accepts(REDUX_OP_SUM, REDUX_DTYPE_U8, REDUX_DTYPE_BOOL));
  EXPECT_FALSE(accepts(REDUX_OP_MAX, REDUX_DTYPE_I8, REDUX_DTYPE_U64));
  EXPECT_FALSE(accepts(REDUX_OP_MAX, REDUX_DTYPE_U8, REDUX_DTYPE_I8));
  EXPECT_FALSE(accepts(REDUX_OP_MAX, REDUX_DTYPE_I32, REDUX_DTYPE_F32));
  EXPECT_FALSE(accepts(REDUX_OP_MAX, REDUX_DTYPE_BF16, REDUX_DTYPE_F16));
}

TEST(Problem, LabelsRoundSizesBriefly) {
  EXPECT_EQ(core::size_label(0), "0");
  EXPECT_EQ(core::size_label(500), "500");
  EXPECT_EQ(core::size_label(1000), "1e3");
  EXPECT_EQ(core::size_label(1024), "1024");
  EXPECT_EQ(core::size_label(16'000'000), "1.6e7");
}

TEST(Config, SurvivesJsonAndTakesDefaultsForMissingFields) {
  for (const core::Tunable& tunable : core::tunables()) {
    const Config usual{std::ranges::find_if(core::strategies(), [&](const core::StrategyInfo& row) {
                         return tunable.applies_to({row.id});
                       })->id};
    Config config = usual;
    tunable.set(config, tunable.get(config) == tunable.most ? tunable.least : tunable.most);
    EXPECT_NE(config, usual);
    EXPECT_EQ(core::parse_config(core::to_json(config)), config);
  }
  EXPECT_EQ(core::parse_config(R"({"block_size": 64})"), Config{.block_size = 64});
}

TEST(Config, NamesABadField) {
  EXPECT_THAT([] { core::parse_config(R"({"colour": 1})"); },
              throws_with("colour is not a tunable"));
  EXPECT_THAT([] { core::parse_config(R"({"unroll": 99})"); }, throws_with("unroll is 99"));
  EXPECT_THAT([] { core::parse_config(R"({"unroll": 2.5})"); }, throws_with("unroll is 2.5"));
  EXPECT_THAT([] { core::parse_config(R"({"strategy": 1})"); }, throws_with("use one of single"));
  EXPECT_THAT([] { core::parse_config(R"({"\u0000": 1})"); }, throws_with("is not a tunable"));
  EXPECT_THAT([] { core::parse_config(R"({"unroll": 1, "unroll": 2})"); }, throws_with("twice"));
  EXPECT_THAT([] { core::parse_config("[1"); }, throws_with("JSON object"));
}

TEST(Config, AtomicsServeRepeatableOnlyWhereOrderCannotMatter) {
  const Config atomic = config_of(Strategy::atomic);
  EXPECT_THAT(core::objection(atomic, f32_sum(1)), Optional(HasSubstr("mode fast")));
  EXPECT_EQ(core::objection(atomic, f32_sum(1).in_mode(REDUX_MODE_FAST)), std::nullopt);
  EXPECT_EQ(core::objection(atomic, problem_of(REDUX_OP_SUM, REDUX_DTYPE_I32, 1)), std::nullopt);
  EXPECT_EQ(core::objection(atomic, problem_of(REDUX_OP_MAX, REDUX_DTYPE_F32, 1)), std::nullopt);
}

TEST(Config, MustMakeWholeTiles) {
  EXPECT_THAT(core::objection({.elements_per_thread = 8}, f32_sum(1)),
              Optional(HasSubstr("multiple of the 16")));
  EXPECT_THAT(core::objection({.block_size = 100}, f32_sum(1)),
              Optional(HasSubstr("multiple of 32")));
  EXPECT_THAT(core::objection({.vector_bytes = 4}, problem_of(REDUX_OP_SUM, REDUX_DTYPE_F64, 1)),
              Optional(HasSubstr("hold an element")));
}

TEST(Geometry, EvensOutTheTurnsUnderACap) {
  const std::uint64_t tile = 4096;
  EXPECT_EQ(core::geometry({}, {f32_sum(100 * tile)}, 132).blocks, 100);
  EXPECT_EQ(core::geometry({.blocks_per_sm = 1}, {f32_sum(140 * tile)}, 132).blocks, 70);
  EXPECT_EQ(core::geometry({}, {f32_sum(core::max_size)}, 132).blocks, kernel::max_blocks);
  EXPECT_EQ(core::geometry({}, {f32_sum(0)}, 132).blocks, 1);
}

TEST(Geometry, LeavesNoSetOfLongSegmentsWithFewBlocks) {
  for (std::uint64_t count = 1; count <= 256; ++count) {
    const core::Problem problem = f32_sum(0).at({core::Layout::segments, count, count << 16});
    const core::Config config = core::built_in_rule(problem, h100());
    ASSERT_EQ(config.strategy, Strategy::long_segments);
    const std::uint64_t each = core::geometry(config, {problem}, 132).tiling.segments_each;
    ASSERT_LE(each, 32);
    ASSERT_GE(4 * ((count - 1) % each + 1), 3 * each) << "in the last set of " << count;
  }
}

TEST(Rule, IsValidEverywhereAndUsesMailboxOnlyWhereTested) {
  core::Device other = h100();
  other.arch = 120;
  for (const core::OpInfo& op : core::ops) {
    for (const core::DtypeInfo& dtype : core::dtypes) {
      if (!core::takes(op.id, dtype.id)) continue;
      for (std::uint64_t size = 1; size < core::max_size; size *= 3) {
        const core::Problem problem = problem_of(op.id, dtype.id, size);
        ASSERT_EQ(core::objection(core::built_in_rule(problem, h100()), problem), std::nullopt);
        ASSERT_EQ(core::objection(core::built_in_rule(problem, other), problem), std::nullopt);
        ASSERT_NE(core::built_in_rule(problem, other).strategy, Strategy::mailbox);
      }
    }
  }
  EXPECT_EQ(core::built_in_rule(f32_sum(1'000'000), h100()).strategy, Strategy::mailbox);
}

}  // namespace
}  // namespace redux::test
