// Which winner serves a problem.
#include "runtime/src/select/lookup.hpp"

#include "tests/support/samples.hpp"

namespace redux::test {
namespace {

class LookupTest : public testing::Test {
 protected:
  // The block size tells the winners apart.
  void add(const core::Problem& problem, int block_size, const core::Device& device = h100()) {
    catalog.add("table",
                {{winner_of(problem, config_of(core::Strategy::ticket, block_size), device)}, {}});
  }

  core::Choice choose(const core::Problem& problem) {
    return core::Lookup(catalog, problem.family(), h100()).choose(problem.size());
  }

  void expect_choice(const core::Problem& problem, core::Match match, int block_size) {
    EXPECT_EQ(choose(problem).match, match);
    EXPECT_EQ(choose(problem).config.block_size, block_size);
  }

  core::Catalog catalog;
};

TEST_F(LookupTest, PrefersEachKindOfMatchToTheNext) {
  const core::Problem wanted = f32_sum(1'000'000);
  core::Device sibling = h100();
  sibling.name = "NVIDIA H200";
  core::Device stranger = h100();
  stranger.arch = 80;

  add(wanted, 64, stranger);
  add(problem_of(REDUX_OP_SUM, REDUX_DTYPE_F64, wanted.size()), 64);
  add(problem_of(REDUX_OP_ARGMAX, REDUX_DTYPE_F32, wanted.size()), 64);
  EXPECT_EQ(choose(wanted).match, REDUX_MATCH_BUILT_IN_RULE);
  add(wanted, 96, sibling);
  expect_choice(wanted, REDUX_MATCH_SAME_ARCHITECTURE, 96);
  add(problem_of(REDUX_OP_MAX, REDUX_DTYPE_I32, wanted.size()), 128);
  expect_choice(wanted, REDUX_MATCH_LIKE_PROBLEM, 128);
  add(f32_sum(5'000'000), 160);
  expect_choice(wanted, REDUX_MATCH_NEAREST_SHAPE, 160);
  add(wanted, 192);
  expect_choice(wanted, REDUX_MATCH_SAME_SHAPE, 192);
  add(wanted, 224);  // a later table
  expect_choice(wanted, REDUX_MATCH_SAME_SHAPE, 192);
}

TEST_F(LookupTest, MeasuresNearnessByRatio) {
  add(f32_sum(100'000), 64);
  add(f32_sum(1'000'000), 128);
  expect_choice(f32_sum(300'000), REDUX_MATCH_NEAREST_SHAPE, 64);
  expect_choice(f32_sum(330'000), REDUX_MATCH_NEAREST_SHAPE, 128);
}

TEST_F(LookupTest, DoesNotStretchAWinnerTooFar) {
  add(f32_sum(100'000), 64);
  EXPECT_EQ(choose(f32_sum(1'000'000'000)).match, REDUX_MATCH_BUILT_IN_RULE);
  add(f32_sum(100'000'000), 128);
  expect_choice(f32_sum(100'000'000'000), REDUX_MATCH_NEAREST_SHAPE, 128);
}

TEST_F(LookupTest, KeepsASingleBlockToOneRoundOfLoads) {
  catalog.add("table", {{winner_of(f32_sum(4000), {.strategy = core::Strategy::single})}, {}});
  add(f32_sum(10'000), 64);
  expect_choice(f32_sum(0), REDUX_MATCH_NEAREST_SHAPE, 256);
  expect_choice(f32_sum(4096), REDUX_MATCH_NEAREST_SHAPE, 256);
  expect_choice(f32_sum(4097), REDUX_MATCH_NEAREST_SHAPE, 64);
}

TEST_F(LookupTest, NeverLendsAtomicsToARepeatableFloatSum) {
  const core::Problem fast = f32_sum(1'000'000).in_mode(REDUX_MODE_FAST);
  catalog.add("table", {{winner_of(fast, config_of(core::Strategy::atomic)),
                         winner_of(problem_of(REDUX_OP_MAX, REDUX_DTYPE_F32, fast.size()),
                                   config_of(core::Strategy::atomic))},
                        {}});
  EXPECT_EQ(choose(fast).match, REDUX_MATCH_SAME_SHAPE);
  EXPECT_EQ(choose(f32_sum(fast.size())).match, REDUX_MATCH_BUILT_IN_RULE);
}

TEST_F(LookupTest, SweepsAProducedInputBackward) {
  core::Problem produced = f32_sum(10'000'000);
  add(produced, 64);
  produced.input = REDUX_INPUT_PRODUCED;
  expect_choice(produced, REDUX_MATCH_LIKE_PROBLEM, 64);
  EXPECT_EQ(choose(produced).config.sweep, core::Direction::backward);
}

TEST_F(LookupTest, LeavesOutWhatThisReleaseCannotRun) {
  std::vector<db::Winner> winners(4, winner_of(f32_sum(1000), {}));
  winners[0].problem.op = "median";
  winners[1].config = R"({"cluster_size": 2})";
  winners[2].config = R"({"block_size": 100})";
  EXPECT_EQ(catalog.add("table", {winners, {}}), 3);
  EXPECT_EQ(choose(f32_sum(1000)).match, REDUX_MATCH_SAME_SHAPE);
}

}  // namespace
}  // namespace redux::test
