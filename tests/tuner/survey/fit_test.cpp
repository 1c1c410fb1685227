// From times to a portfolio and a predictor, on made-up times whose best choices are plain.
#include "tuner/survey/fit.hpp"

#include "tests/support/samples.hpp"
#include "tuner/survey/launches.hpp"
#include "tuner/survey/shapes.hpp"

namespace redux::test {
namespace {

using tuner::Purpose;

core::Config rows_by(int block_size) {
  return {.strategy = core::Strategy::rows, .block_size = block_size};
}

core::Problem rows() { return f32_sum(0).at({core::Layout::rows, 1, 0}); }

// Blocks of 64 win on short rows, and of 512 on long ones. Those of 128 are never far behind, and
// those of 256 always are.
double time_of(const core::Config& config, const core::Problem& problem) {
  const int best = problem.shape.length <= 256 ? 64 : 512;
  return config.block_size == best ? 10 : config.block_size == 128 ? 11 : 20;
}

std::vector<tuner::TimedShape> timed_shapes() {
  std::vector<tuner::TimedShape> shapes;
  for (const core::Problem& problem : spread_of_shapes(rows(), Purpose::fitting, 200, h100())) {
    shapes.push_back({problem, {}});
    for (const core::Config& config : tuner::distinct_launches(
             {rows_by(64), rows_by(128), rows_by(256), rows_by(512)}, problem, h100())) {
      shapes.back().times_us[config] = time_of(config, problem);
    }
  }
  return shapes;
}

TEST(Portfolio, GivesUpAnAllRounderForSpecialists) {
  EXPECT_EQ(pick_portfolio(timed_shapes(), 1, 0.002), std::set{rows_by(128)});
  EXPECT_EQ(pick_portfolio(timed_shapes(), 2, 0.002), (std::set{rows_by(64), rows_by(512)}));
}

TEST(Portfolio, TakesNoKernelThatGainsNothing) {
  EXPECT_EQ(pick_portfolio(timed_shapes(), 4, 0.002), (std::set{rows_by(64), rows_by(512)}));
}

TEST(Fit, ChoosesWellOnShapesThatItHasNotSeen) {
  const core::Predictor predictor =
      fit_predictor(timed_shapes(), {rows_by(64), rows_by(128), rows_by(512)},
                    spread_of_shapes(rows(), Purpose::imagining, 2000, h100()), h100());
  int right = 0;
  for (const core::Problem& problem : spread_of_shapes(rows(), Purpose::judging, 100, h100()))
    right += time_of(predictor.choose(problem), problem) == 10 ? 1 : 0;
  EXPECT_GE(right, 97);
  EXPECT_LT(predictor.steps.size(), 60);
  EXPECT_EQ(predictor.score.fitted_shapes, 200);
}

TEST(Spread, FitsOnLargeInputsOfTheShortestRuns) {
  const auto is_corner = [](const core::Problem& problem) {
    return problem.shape.length <= 4 && problem.size() >= 1 << 22;
  };
  EXPECT_GE(
      std::ranges::count_if(spread_of_shapes(rows(), Purpose::fitting, 40, h100()), is_corner), 3);
}

TEST(UsualFamilies, EachHaveKernelsToTryAtEveryShape) {
  for (const core::Problem& family : tuner::usual_families()) {
    const std::vector<core::Config> configs = tuner::shortlist(family, h100());
    for (const core::Problem& problem : spread_of_shapes(family, Purpose::judging, 20, h100()))
      EXPECT_FALSE(tuner::distinct_launches(configs, problem, h100()).empty()) << describe(problem);
  }
}

}  // namespace
}  // namespace redux::test
