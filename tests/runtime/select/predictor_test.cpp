// How a predictor is read and walked, and where it stands in lookup.
#include <random>

#include "runtime/src/select/policy.hpp"
#include "runtime/src/select/repertoire.hpp"
#include "tests/support/samples.hpp"

namespace redux::test {
namespace {

using core::Layout;
using testing::ElementsAre;
using testing::HasSubstr;

core::Problem rows_of(std::uint64_t count, std::uint64_t length) {
  return f32_sum(0).at({Layout::rows, count, length});
}

// The block size tells the leaves apart.
std::string leaf(int block_size) {
  return core::to_json({.strategy = core::Strategy::rows, .block_size = block_size});
}

std::vector<std::string> four_leaves() {
  return {"length <= 64",   "length <= 16", leaf(1024), leaf(64),
          "alignment <= 8", leaf(128),      leaf(256)};
}

TEST(Predictor, TakesTheStepsForYesUpToTheBoundItself) {
  const core::Predictor predictor = core::parse_predictor(four_leaves(), rows_of(1, 0));
  for (const auto& [length, block_size] :
       {std::pair(1, 1024), {16, 1024}, {17, 64}, {64, 64}, {65, 128}, {66, 128}, {68, 256}}) {
    EXPECT_EQ(predictor.choose(rows_of(9, length)).block_size, block_size) << length;
  }
  EXPECT_EQ(predictor.reasons(rows_of(9, 17)), "16 < length <= 64");
  EXPECT_EQ(predictor.reasons(rows_of(9, 68)), "length > 64, alignment > 8");
  EXPECT_EQ(predictor.text(), four_leaves());
}

TEST(Predictor, AsksAboutTheTraitsThatFilesName) {
  const auto traits = [](const core::Shape& shape) { return traits_of(f32_sum(0).at(shape)); };
  EXPECT_THAT(traits(1001), ElementsAre(4004, 1, 1001, 1, 128));
  EXPECT_THAT(traits({Layout::rows, 5, 12}), ElementsAre(240, 5, 12, 1, 16));
  EXPECT_THAT(traits({Layout::columns, 2, 64, 3}), ElementsAre(1536, 6, 64, 3, 4));
  EXPECT_THAT(traits({Layout::segments, 10, 70}), ElementsAre(280, 10, 7, 1, 128));
}

TEST(Predictor, RefusesStepsThatAreNoTree) {
  const auto expect_refused = [](const std::vector<std::string>& steps, const char* words) {
    EXPECT_THAT([&] { core::parse_predictor(steps, rows_of(1, 0)); }, throws_with(words));
  };
  expect_refused({}, "the steps end too soon");
  expect_refused({"bytes <= 1", leaf(1024)}, "the steps end too soon");
  expect_refused({leaf(1024), leaf(64)}, "step 2: no question leads to it");
  expect_refused({core::to_json({})}, "step 1: ");
  for (const char* text : {"", "bytes", "bytes <= ", "bytes <= -1", "bytes <= 1e3", "mood <= 1"})
    expect_refused({text, leaf(1024), leaf(64)}, "step 1: write a config, or a question");
}

class Prediction : public testing::Test {
 protected:
  void add_predictor(int block_size, const core::Problem& family = rows_of(1, 0),
                     const core::Device& device = h100()) {
    catalog.add("table", {.predictors = {predictor_of(family, {leaf(block_size)}, device)}});
  }

  void add_winner(int block_size, const core::Problem& problem) {
    catalog.add("table", {{winner_of(problem, core::parse_config(leaf(block_size)))}});
  }

  core::Choice choose(const core::Problem& problem, const core::IsBarred& is_barred = {}) {
    return core::Policy{}.choose({catalog, problem.family(), h100()}, problem.shape, is_barred);
  }

  void expect_choice(const core::Problem& problem, core::Match match, int block_size) {
    EXPECT_EQ(choose(problem).match, match);
    EXPECT_EQ(choose(problem).config.block_size, block_size);
  }

  core::Catalog catalog;
  const core::Problem wanted = rows_of(1000, 1000);
};

TEST_F(Prediction, ComesAfterOnlyTheProblemsOwnNearWinners) {
  core::Device sibling = h100();
  sibling.name = "NVIDIA H200";
  const core::Problem like = problem_of(REDUX_OP_MAX, REDUX_DTYPE_F32, 0).at(wanted.shape);

  add_predictor(1024, wanted, sibling);
  expect_choice(wanted, REDUX_MATCH_SAME_ARCHITECTURE, 1024);
  add_winner(64, like);
  expect_choice(wanted, REDUX_MATCH_LIKE_PROBLEM, 64);
  add_predictor(128, like);
  expect_choice(wanted, REDUX_MATCH_PREDICTED, 128);
  add_predictor(256);
  add_winner(512, rows_of(1000, 2000));
  expect_choice(wanted, REDUX_MATCH_PREDICTED, 256);
  add_winner(1024, rows_of(1000, 1024));
  expect_choice(wanted, REDUX_MATCH_NEAREST_SHAPE, 1024);
  add_winner(1024, wanted);
  expect_choice(wanted, REDUX_MATCH_SAME_SHAPE, 1024);
}

TEST_F(Prediction, LeavesAFarWinnerToACallerWhoDemandsOne) {
  add_predictor(256);
  add_winner(512, rows_of(1000, 2000));
  const core::Lookup lookup(catalog, wanted.family(), h100());
  EXPECT_EQ(lookup.choose(wanted.shape, {}, /*may_yield=*/false).match, REDUX_MATCH_NEAREST_SHAPE);
}

TEST_F(Prediction, IsPassedOverIfItsKernelCannotBeHad) {
  add_predictor(1024);
  const core::Choice choice =
      choose(wanted, [](const core::Config& config) { return config.block_size == 1024; });
  EXPECT_EQ(choice.match, REDUX_MATCH_BUILT_IN_RULE);
  EXPECT_EQ(reason(choice), "the first choice has no kernel here, so the built-in rule chose");
}

TEST_F(Prediction, SaysSoIfItStandsInForAWinnerWithNoKernel) {
  add_predictor(256);
  add_winner(512, wanted);
  const auto reason_without = [&](int block_size) {
    return reason(choose(
        wanted, [=](const core::Config& config) { return config.block_size == block_size; }));
  };
  EXPECT_THAT(reason_without(512),
              testing::StartsWith("the first choice has no kernel here; the predictor of"));
  EXPECT_EQ(reason_without(256), "this problem was tuned on this GPU model");
}

TEST_F(Prediction, NeverServesAModeWhosePromiseItWouldBreak) {
  add_predictor(1024);
  EXPECT_EQ(choose(wanted.in_mode(REDUX_MODE_FAST)).match, REDUX_MATCH_PREDICTED);
  EXPECT_EQ(choose(wanted.in_mode(REDUX_MODE_INVARIANT)).match, REDUX_MATCH_BUILT_IN_RULE);
}

TEST_F(Prediction, GivesItsReasonsAndAllItsKernels) {
  catalog.add("table", {.predictors = {predictor_of(wanted, four_leaves())}});
  EXPECT_THAT(reason(choose(wanted)), HasSubstr("picks it for length > 64, alignment > 8"));
  std::set<std::string> configs;
  for (const auto& config : repertoire({catalog, wanted.family(), h100()}, Layout::rows))
    configs.insert(to_json(config));
  EXPECT_EQ(configs, (std::set{leaf(1024), leaf(64), leaf(128), leaf(256)}));
}

// A table for an architecture has just these kernels.
TEST(Repertoire, HasEveryKernelThatTheRuleChoosesOnAnyGpu) {
  using enum core::Layout;
  const core::Catalog nothing;
  std::mt19937_64 random(1);
  const auto up_to = [&](int bits) { return 1 + random() % (std::uint64_t{1} << random() % bits); };
  for (const core::Layout layout : {flat, rows, columns, segments, view_columns}) {
    for (const core::Op op : {REDUX_OP_SUM, REDUX_OP_ARGMAX, REDUX_OP_DOT, REDUX_OP_STATS}) {
      for (const core::Dtype dtype :
           {REDUX_DTYPE_F64, REDUX_DTYPE_F32, REDUX_DTYPE_F16, REDUX_DTYPE_I8}) {
        const core::Problem family = problem_of(op, dtype, 0).at({layout, 1, 0});
        std::set<core::Config> kernels;
        for (const core::Config& config : repertoire({nothing, family, {.arch = 90}}, layout))
          kernels.insert(kernel_of(config));
        for (int i = 0; i < 300; ++i) {
          const core::Device gpu{
              "any", 90, int(up_to(9)), std::int64_t(up_to(28)), 8, double(up_to(14))};
          const core::Problem problem =
              family.at(layout == flat ? core::Shape(up_to(36))
                                       : typical_shape(layout, up_to(22), up_to(22)));
          const core::Config config = built_in_rule(problem, gpu);
          ASSERT_EQ(objection(config, problem), std::nullopt) << describe(problem);
          ASSERT_TRUE(kernels.contains(kernel_of(config)))
              << describe(problem) << ": " << describe(config);
        }
      }
    }
  }
}

TEST_F(Prediction, OfALaterReleaseIsLeftOut) {
  std::vector predictors(3, predictor_of(wanted, {leaf(1024)}));
  predictors[0].family.op = "median";
  predictors[1].steps = {"sparsity <= 3", leaf(64), leaf(64)};
  EXPECT_EQ(catalog.add("table", {.predictors = predictors}), 2);
  expect_choice(wanted, REDUX_MATCH_PREDICTED, 1024);
}

}  // namespace
}  // namespace redux::test
