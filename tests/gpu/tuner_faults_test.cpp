// The real redux-tune on a real GPU, with bad candidates and bad neighbours.
#include <fstream>
#include <thread>

#include "tests/gpu/gpu_test.hpp"
#include "tests/tuner/command_test.hpp"

namespace redux::test {
namespace {

using testing::HasSubstr;

// Keeps the GPU busy, and is another process to the tuner.
std::jthread occupy_gpu() {
  const auto stream = make_stream();
  delay(20, stream.get());
  return std::jthread([stream](const std::stop_token& stop) {
    // It waits with work still queued. In any gap, a round of the tuner's would rightly be clean.
    cudaEvent_t half_way = nullptr;
    cuda(cudaEventCreate(&half_way));
    while (!stop.stop_requested()) {
      cuda(cudaEventRecord(half_way, stream.get()));
      for (int i = 0; i < 5; ++i) delay(20, stream.get());
      cuda(cudaEventSynchronize(half_way));
    }
    cuda(cudaStreamSynchronize(stream.get()));
    cuda(cudaEventDestroy(half_way));
  });
}

DeviceArray<char> take_all_memory_but(std::size_t bytes) {
  return DeviceArray<char>(free_gpu_bytes() - bytes);
}

class GpuFaults : public CommandTest {
 protected:
  void SetUp() override { require_gpu(); }

  // Tunes a sum whose kernels with blocks of 128 also run `misdeed`.
  void expect_survival(const std::string& misdeed, const std::string& outcome) const {
    const std::string file = folder / "bad.cu";
    std::ofstream(file) << R"(struct Operator {
      using Element = float;
      using Accumulator = float;
      static float identity() { if (blockDim.x == 128) { )" +
                               misdeed + R"( } return 0; }
      static float fold(float total, float element, u64) { return total + element; }
      static float combine(float a, float b) { return a + b; }
      static float result(float total) { return total; }
    };)";
    const std::string arguments =
        "--op-file " + file + " --sizes 1e4 --strategies single --timeout 1s";
    const Finished finished = run(small_space + arguments);
    EXPECT_EQ(finished.status, 0) << finished.err;
    EXPECT_THAT(finished.err, HasSubstr("rejected single b128"));
    EXPECT_GT(count("trials WHERE outcome = '" + outcome + "'"), 0);

    const auto again = tune(arguments);
    EXPECT_EQ(again["config"]["block_size"], 256);
    EXPECT_EQ(again["new_trial_count"], 0);
  }

  db::Contents contents() const { return db::Database(database, db::Access::read).contents(); }
};

TEST_F(GpuFaults, ACandidateThatFaultsIsStoredAsFailed) {
  expect_survival("*(volatile int*)8 = 0;", "crashed");
}

// It gives up after a minute, so that a tuner which fails to end it cannot hold the GPU for good.
TEST_F(GpuFaults, ACandidateThatHangsIsStoredAsFailed) {
  expect_survival("for (int ms = 0; ms < 60000; ++ms) __nanosleep(1000000);", "hung");
}

TEST_F(GpuFaults, WhatDoesNotFitBesideAnotherProcessWaitsForTheNextRun) {
  const std::string arguments = std::string(small_space) + "--sizes 1e4,1e9";
  {
    const auto taken = take_all_memory_but(std::size_t{3} << 30);
    const auto results = run_json(arguments)["results"];
    EXPECT_EQ(results[0]["status"], "tuned");
    EXPECT_EQ(results[1]["status"], "skipped");
    EXPECT_THAT(results[1].value("reason", ""), HasSubstr("needs 4.0 GB"));
  }
  EXPECT_EQ(run_json(arguments)["results"][1]["status"], "tuned");
  EXPECT_EQ(count("trials WHERE outcome != 'ok'"), 0);
}

TEST_F(GpuFaults, NoRoomEvenToStartIsSaidAndBlamesNoCandidate) {
  const auto taken = take_all_memory_but(64 << 20);
  const Finished finished = run(std::string(small_space) + "--sizes 1e4");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("out of memory"));
  EXPECT_EQ(count("trials"), 0);
}

TEST_F(GpuFaults, ABusyGpusTimesAreFlaggedAndThenTakenAgain) {
  {
    const std::jthread neighbour = occupy_gpu();
    EXPECT_EQ(tune("--sizes 1e8")["disturbed"], true);
  }
  EXPECT_EQ(tune("--sizes 1e8")["disturbed"], false);
  EXPECT_EQ(count("wins WHERE disturbed"), 0);
}

TEST_F(GpuFaults, ABusyGpusTimesReplaceNoCleanOnes) {
  const std::string arguments = std::string(small_space) + "--sizes 1e4,1e8";
  run_json(arguments);
  const db::Contents clean = contents();
  ASSERT_EQ(count("wins WHERE disturbed"), 0);

  const std::jthread neighbour = occupy_gpu();
  EXPECT_THAT(run(arguments + " --retime").err, HasSubstr("the GPU was busy"));
  const db::Contents after = contents();
  EXPECT_TRUE(after.table.winners == clean.table.winners);
  for (const db::TrialGroup& group : clean.trials) {
    const auto now = std::ranges::find(after.trials, group.key(), &db::TrialGroup::key);
    for (const db::Trial& trial : group.trials) {
      const auto kept = std::ranges::find(now->trials, trial.config, &db::Trial::config);
      EXPECT_EQ(trial.screen ? kept->screen : std::nullopt, trial.screen);  // a twin has none
      EXPECT_EQ(trial.final ? kept->final : std::nullopt, trial.final);
    }
  }
}

}  // namespace
}  // namespace redux::test
