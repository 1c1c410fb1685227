// The space, the race and the verdict, with made-up times.
#include <cmath>

#include "tests/support/samples.hpp"
#include "tuner/search/race.hpp"
#include "tuner/search/twins.hpp"
#include "tuner/search/verdict.hpp"

namespace redux::test {
namespace {

using tuner::Effort;
using tuner::Phase;

TEST(Twins, TakeAnotherGridOnlyWhereItChangesNoPromisedBit) {
  const core::Config winner = config_of(core::Strategy::ticket);
  const auto grids_in = [&](core::Mode mode) {
    return std::ranges::count_if(
        tuner::with_each_twin(winner, f32_sum(1e8).in_mode(mode), h100_gpu()),
        [](const core::Config& config) { return stateless(config).blocks_per_sm > 0; });
  };
  EXPECT_EQ(grids_in(REDUX_MODE_REPEATABLE), 0);
  EXPECT_EQ(grids_in(REDUX_MODE_FAST), 2);
}

TEST(Twins, AreChosenByTheirOwnTimes) {
  const core::Problem problem = f32_sum(1e8).in_mode(REDUX_MODE_EXACT);
  const core::Config winner{.strategy = core::Strategy::atomic};
  const std::vector choices = tuner::with_each_twin(winner, problem, h100_gpu());
  tuner::Trials trials;
  for (const core::Config& choice : choices) {
    trials[stateless(choice)] = {
        .outcome = tuner::outcome::ok,
        .final = db::Timing{choice.twin_blocks_per_sm == 4 ? 134.0 : 216.0, 0}};
  }
  const core::Config best = tuner::with_best_twin(winner, choices, trials);
  EXPECT_EQ(stateless(best).blocks_per_sm, 4);
  EXPECT_EQ(with_plain_twin(best), winner);
}

class RaceTest : public testing::Test {
 protected:
  // The best is several steps from anything in the opening.
  static double cost(const core::Config& config) {
    return 10 + std::fabs(std::log2(config.block_size / 512.0)) +
           std::fabs(std::log2(config.unroll / 2.0)) +
           (config.load_hint == core::LoadHint::evict_first ? 0 : 0.3) +
           (config.strategy == core::Strategy::ticket ? 0 : 0.2);
  }

  // Runs a race on top of `trials`, and returns the configs that it screened.
  std::vector<core::Config> run(const std::function<bool(const core::Config&, Phase)>& fails = {}) {
    tuner::Race race(problem, gpu, space, Effort::normal, {.known = trials});
    std::vector<core::Config> screened;
    finals = 0;
    while (const auto round = race.next()) {
      finals += round->phase == Phase::final ? 1 : 0;
      for (const core::Config& config : round->candidates) {
        EXPECT_TRUE(space.contains(config, problem));
        db::Trial trial{.outcome = tuner::outcome::ok};
        (round->phase == Phase::screen ? trial.screen : trial.final) =
            db::Timing{cost(config), 0, is_busy};
        race.record(config, fails && fails(config, round->phase)
                                ? db::Trial{.outcome = tuner::outcome::wrong}
                                : trial);
        if (round->phase == Phase::screen) screened.push_back(config);
      }
    }
    trials = race.trials();
    winner = tuner::pick_winner(race.results(), std::nullopt);
    return screened;
  }

  core::Problem problem = f32_sum(10'000'000).in_mode(REDUX_MODE_FAST);
  core::Gpu gpu = h100_gpu();
  tuner::Space space{Effort::normal};
  bool is_busy = false;
  tuner::Trials trials;
  std::optional<core::Config> winner;
  int finals = 0;
};

TEST_F(RaceTest, FindsTheBestWithASmallPartOfTheSpace) {
  EXPECT_LT(run().size(), 300);
  EXPECT_EQ(cost(*winner), 10);
  for (const auto strategy : {core::Strategy::atomic, core::Strategy::multipass}) {
    EXPECT_TRUE(std::ranges::any_of(trials, [&](const auto& tried) {
      return tried.first.strategy == strategy && tried.second.final;
    }));
  }
}

TEST_F(RaceTest, MeasuresNothingTheSecondTime) {
  run();
  const auto first = winner;
  EXPECT_THAT(run(), testing::IsEmpty());
  EXPECT_EQ(finals, 0);
  EXPECT_EQ(winner, first);
}

TEST_F(RaceTest, ScreensOnlyWhatANewValueBrings) {
  space.narrow("block_size", {256, 512, 1024});
  run();
  space.narrow("block_size", {64, 256, 512, 1024});
  const auto screened = run();
  EXPECT_THAT(screened, testing::Not(testing::IsEmpty()));
  EXPECT_THAT(screened, testing::Each(testing::Field(&core::Config::block_size, 64)));
  EXPECT_EQ(finals, 0);
}

TEST_F(RaceTest, TimesAgainWhatWasTimedOnABusyGpu) {
  is_busy = true;
  const auto first = run();
  is_busy = false;
  EXPECT_EQ(run(), first);
  EXPECT_FALSE(trials.at(*winner).final->disturbed);
}

TEST_F(RaceTest, PromotesOthersWhenFinalistsFailTheThoroughCheck) {
  run([](const core::Config& config, Phase phase) {
    return phase == Phase::final && config.block_size == 512;
  });
  ASSERT_TRUE(winner);
  EXPECT_NE(winner->block_size, 512);
}

TEST_F(RaceTest, HasNoWinnerIfAllFail) {
  run([](const core::Config&, Phase) { return true; });
  EXPECT_EQ(winner, std::nullopt);
}

TEST_F(RaceTest, ServesAnyElementsPerThreadThatNarrowerLoadsAllow) {
  space.narrow("elements_per_thread", {1, 64});
  EXPECT_THAT(run(), testing::Contains(testing::Field(&core::Config::elements_per_thread, 1)));
}

TEST_F(RaceTest, DrawsTheSameValidSampleFromTheSameSeed) {
  const tuner::Space widest(Effort::exhaustive);
  const auto sample = widest.sample(2000, 1, problem, gpu);
  EXPECT_EQ(sample.size(), 2000);
  EXPECT_EQ(widest.sample(2000, 1, problem, gpu), sample);
  EXPECT_NE(widest.sample(2000, 2, problem, gpu), sample);
  for (const core::Config& config : sample)
    ASSERT_EQ(core::objection(config, problem), std::nullopt);
}

class Verdict : public testing::Test {
 protected:
  std::optional<core::Config> pick(db::Timing of_a, db::Timing of_b,
                                   std::optional<core::Config> stored = {}) {
    return tuner::pick_winner({{a, {.final = of_a}}, {b, {.final = of_b}}}, stored);
  }

  core::Config a{.block_size = 128};
  core::Config b{.block_size = 256};
};

TEST_F(Verdict, BreaksATieTheSameWayWhoeverIsAhead) {
  EXPECT_EQ(pick({10.00, 0.02}, {10.01, 0.02}), a);
  EXPECT_EQ(pick({10.01, 0.02}, {10.00, 0.02}), a);
  EXPECT_EQ(pick({10.30, 0.02}, {10.00, 0.02}), b);
}

TEST_F(Verdict, LetsTheChainedTimeDecideOnlyNearTheBest) {
  const auto pick_with_b_at = [&](double time_us) {
    return tuner::pick_winner({{a, {.final = db::Timing{10}, .chained_us = 9}},
                               {b, {.final = db::Timing{time_us}, .chained_us = 6}}},
                              std::nullopt);
  };
  EXPECT_EQ(pick_with_b_at(10.08), b);
  EXPECT_EQ(pick_with_b_at(10.20), a);
}

TEST_F(Verdict, KeepsTheStoredWinnerUnlessItIsClearlyBeaten) {
  EXPECT_EQ(pick({10.00, 0.01}, {10.08, 0.01}, b), b);
  EXPECT_EQ(pick({10.00, 0.20}, {10.50, 0.20}, b), b);
  EXPECT_EQ(pick({10.00, 0.01}, {10.50, 0.01}, b), a);
}

TEST_F(Verdict, PrefersAnyCleanTimeToADisturbedOne) { EXPECT_EQ(pick({5, 0, true}, {10, 0}), b); }

}  // namespace
}  // namespace redux::test
