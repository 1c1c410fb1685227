// Tuning a workload, a shard of one, and several GPUs at once.
#include <csignal>
#include <set>
#include <thread>

#include "runtime/src/system/files.hpp"
#include "tests/tuner/command_test.hpp"

namespace redux::test {
namespace {

using Fleet = CommandTest;

TEST_F(Fleet, TunesJustTheProblemsOfItsWorkloads) {
  core::replace_file(folder / "a.csv", "op,dtype,size,mode\nsum,f32,1e3,\nsum,f32,1e3,fast\n");
  core::replace_file(folder / "b.csv", "sum,f32,1234\nsum,f32,1000\n");
  const std::string workloads = "--workload " + folder / "a.csv " + folder / "b.csv";
  EXPECT_EQ(run_json(workloads + " --dry-run", "gpus=0")["problems"].size(), 2);
  EXPECT_FALSE(std::filesystem::exists(database));
  run_json(workloads + " --effort quick --unrolls 2 --block-sizes 128,256");
  EXPECT_EQ(count("winners"), 4);
  EXPECT_EQ(count("winners WHERE size = 1234"), 2);
}

TEST_F(Fleet, ShardsCoverEachProblemOnce) {
  const auto whole = run_json("--dry-run", "gpus=0")["problems"];
  for (const int shards : {2, 7}) {
    nlohmann::json joined;
    for (int i = 1; i <= shards; ++i) {
      const auto share = run_json(fmt::format("--dry-run --shard {}/{}", i, shards))["problems"];
      EXPECT_GT(share.size(), whole.size() / shards / 3);
      for (const auto& problem : share) joined.push_back(problem);
    }
    EXPECT_EQ(joined, whole);
  }
}

TEST_F(Fleet, AShardWithNothingToDoStillLeavesADatabaseToImport) {
  EXPECT_EQ(run_json(std::string(small_space) + "--sizes 1e3 --shard 1/3")["results"].size(), 0);
  EXPECT_EQ(run_json("import " + database + " --db " + folder / "all.db")["new_winner_count"], 0);
}

TEST_F(Fleet, AShardOfProblemsThatDoNotFitIsNoFailure) {
  EXPECT_EQ(tune("--sizes 1e3,1e12 --shard 2/2")["status"], "skipped");
}

TEST_F(Fleet, TunesEachModelOnceAndSharesItAmongItsCards) {
  const ScopedVariable cache("REDUX_CACHE", folder / "cache");  // so that they race to compile
  const std::string all = std::string(small_space) + "--sizes 1e3,2e3,1e4,1e5 --device all";
  const auto results = run_json(all, "gpus=3 name1=Other")["results"];
  std::map<int, int> problems;
  for (const auto& result : results) ++problems[result["gpu"]];
  EXPECT_EQ(problems, (std::map<int, int>{{0, 2}, {1, 4}, {2, 2}}));
  EXPECT_EQ(count("winners"), 16);
  const auto again = run_json(all, "gpus=3 name1=Other")["results"];
  EXPECT_EQ(again.size(), results.size());
  for (const auto& result : again) EXPECT_EQ(result["new_trial_count"], 0);
}

TEST_F(Fleet, CtrlCStopsEveryCard) {
  write_table(database, {});
  Process tuner(command(std::string(small_space) + "--sizes 1e3,2e3 --device 0,1 --timeout 1h",
                        "gpus=2 hang=ticket"));
  while (count("trials") == 0) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  kill(tuner.id(), SIGINT);
  EXPECT_EQ(tuner.wait().status, 130);
}

}  // namespace
}  // namespace redux::test
