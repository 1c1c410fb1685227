// Whole tuning runs, through crashes, hangs, interruptions and resumes.
#include <sys/prctl.h>
#include <sys/wait.h>

#include <csignal>
#include <thread>

#include "tests/tuner/command_test.hpp"

namespace redux::test {
namespace {

using Tuning = CommandTest;
using testing::HasSubstr;

TEST_F(Tuning, StoresTheWinnersOfBothModesWithTheirCode) {
  const auto results = run_json(std::string(small_space) + "--sizes 1e3,1e5")["results"];
  EXPECT_EQ(results[0]["config"]["strategy"], "single");
  EXPECT_EQ(results[1]["config"]["strategy"], "mailbox");
  EXPECT_EQ(results[1]["config"]["block_size"], 256);
  EXPECT_LT(results[1]["atomic_us"], results[1]["time_us"]);
  EXPECT_GT(results[1]["multipass_us"], results[1]["time_us"]);
  EXPECT_EQ(count("winners"), 4);
  EXPECT_EQ(count("winners WHERE mode = 'fast' AND config LIKE '%\"strategy\":\"atomic\"%'"), 1);
  EXPECT_EQ(count("cubins"), 4);  // the three winners', and the multipass that a capture needs
}

TEST_F(Tuning, ServesEveryOperator) {
  const auto results = run_json(
      "--ops every --dtypes u8 --sizes 1e3 --effort quick --unrolls 2 --block-sizes 256 "
      "--strategies "
      "ticket")["results"];
  ASSERT_EQ(results.size(), core::ops.size());
  for (const auto& result : results) EXPECT_EQ(result["failed_trial_count"], 0) << result;
}

TEST_F(Tuning, KeepsExactSumsAndThoseThatSkipNanApart) {
  EXPECT_EQ(tune("--sizes 1e5 --mode exact")["config"]["strategy"], "atomic");
  EXPECT_EQ(count("winners"), 1);
  EXPECT_EQ(tune("--sizes 1e5 --ops nansum")["failed_trial_count"], 0);
  EXPECT_EQ(count("winners WHERE op = 'nansum'"), 2);
  EXPECT_NE(explained("--size 1e5 --isolated --db " + database)["match"], "same_shape");
}

TEST_F(Tuning, TimesTheTwinsOfAWinnerAndDropsItIfTheyFail) {
  const std::string arguments = "--sizes 1e5 --strategies single,mailbox --retime";
  EXPECT_EQ(tune(arguments)["config"]["strategy"], "mailbox");
  EXPECT_GE(
      count("trials JOIN configs ON id = config_id WHERE json LIKE '%multipass%' AND final_us > 0"),
      2);
  EXPECT_EQ(tune(arguments, "drop=multipass")["config"]["strategy"], "single");
}

TEST_F(Tuning, ChecksAndKeepsModeInvariantApart) {
  const std::string arguments =
      "--mode invariant --shapes 'rows 9x700,columns 700x9,segments 30:5000,keys 30:5000,list "
      "5:3000'";
  for (const auto& result : run_json(small_space + arguments)["results"]) {
    EXPECT_THAT(result["config"].value("strategy", ""), testing::StartsWith("tree"));
    EXPECT_EQ(result["failed_trial_count"], 0) << result;
  }
  EXPECT_EQ(count("winners WHERE mode = 'invariant'"), 5);
  EXPECT_EQ(count("winners"), 5);
}

TEST_F(Tuning, ExportsAModeWithWhatNeverRoundsAndWithABatchOfOne) {
  tune("--mode invariant --ops sum,max --shapes 8x100");
  run_json("export --mode invariant -o " + folder / "t.redux");
  for (const char* problem : {"--op max --shape 8x100", "--op sum --size 100"}) {
    const std::string arguments =
        "explain --dtype f32 --mode invariant --no-compile --db " + folder / "t.redux ";
    EXPECT_EQ(run(arguments + problem).status, 0) << problem;
  }
}

TEST_F(Tuning, RejectsASumInAnotherOrderOnlyInModeInvariant) {
  EXPECT_EQ(tune("--sizes 1e5", "reorder=b256")["config"]["block_size"], 256);
  EXPECT_EQ(tune("--sizes 1e5 --mode invariant", "reorder=b256")["config"]["block_size"], 128);
}

TEST_F(Tuning, DropsAStoredWinnerThatTurnsOutWrong) {
  tune("--sizes 1e3");
  db::Connection(database, db::Access::write, {}).execute("UPDATE wins SET pinned = 1");
  EXPECT_EQ(tune("--sizes 1e3 --retime", "drop=b256")["config"]["block_size"], 128);
  EXPECT_EQ(count("wins WHERE pinned"), 0);
  EXPECT_EQ(run(std::string(small_space) + "--sizes 1e3 --retime", "drop=redux_sum").status, 1);
  EXPECT_EQ(count("wins"), 0);
}

TEST_F(Tuning, KeepsInputStatesApart) {
  EXPECT_EQ(tune("--sizes 1e5 --input produced")["input_state"], "produced");
  EXPECT_GT(tune("--sizes 1e5 --input warm")["new_trial_count"], 0);
  EXPECT_EQ(count("winners"), 4);
}

TEST_F(Tuning, LaunchesNothingTheSecondTime) {
  const auto first = tune("--sizes 1e3,1e5");
  const auto second = tune("--sizes 1e3,1e5", "crash=redux");
  EXPECT_EQ(second["config"], first["config"]);
  EXPECT_EQ(second["new_trial_count"], 0);
  EXPECT_EQ(count("trials WHERE outcome != 'ok'"), 0);
}

TEST_F(Tuning, TimesAgainUnderANewDriver) {
  tune("--sizes 1e3");
  const auto again = tune("--sizes 1e3", "driver=13020");
  EXPECT_GT(again["trial_count"], 0);
  EXPECT_EQ(again["new_trial_count"], again["trial_count"]);
  EXPECT_EQ(count("wins JOIN toolchains ON id = toolchain_id WHERE driver = 13020"), 2);
}

struct Fault {
  std::string name;
  std::string outcome;
  std::string words;
};

class FaultyCandidate : public CommandTest, public testing::WithParamInterface<Fault> {};

TEST_P(FaultyCandidate, IsNamedAndStoredAndTheRunGoesOn) {
  // It would have won.
  const Finished finished =
      run(std::string(small_space) + "--sizes 1e3 --timeout 2s --strategies single",
          GetParam().name + "=single_b256");
  EXPECT_EQ(finished.status, 0);
  EXPECT_THAT(finished.err,
              testing::AllOf(HasSubstr("rejected single b256"), HasSubstr(GetParam().words)));
  EXPECT_GT(count("trials WHERE outcome = '" + GetParam().outcome + "'"), 0);
  EXPECT_EQ(
      count("trials JOIN configs ON id = config_id WHERE outcome != 'ok' AND json LIKE '%:128,%'"),
      0);
  EXPECT_EQ(count("winners WHERE config LIKE '%\"block_size\":128%'"), 2);
}

INSTANTIATE_TEST_SUITE_P(Tuning, FaultyCandidate,
                         testing::Values(Fault{"mute", "wrong", "wrote no result"},
                                         Fault{"drop", "wrong", "gave"},
                                         Fault{"crash", "crashed", "the worker died"},
                                         Fault{"fault", "crashed", "cuLaunchKernelEx"},
                                         Fault{"unloadable", "crashed", "cuLibraryGetKernel"},
                                         Fault{"hang", "hung", "still ran after 2 s"},
                                         Fault{"instant", "impossible", "faster than the memory"}),
                         [](const auto& test) { return test.param.name; });

TEST_F(Tuning, FailsIfNoCandidateIsRight) {
  const Finished finished = run(std::string(small_space) + "--sizes 1e3", "mute=redux");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, HasSubstr("failed: no candidate passed"));
  EXPECT_EQ(count("winners"), 0);
}

TEST_F(Tuning, KeepsAWinnerThroughANearTieButNotAClearLoss) {
  const std::string two =
      "--effort quick --dtypes f32 --sizes 1e3 --strategies single --block-sizes 256 --unrolls 2,4 "
      "--retime";
  const auto unroll_after = [&](const std::string& script) {
    return run_json(two, script)["results"][0]["config"]["unroll"];
  };
  EXPECT_EQ(unroll_after("tie=_u4"), 4);
  EXPECT_EQ(unroll_after("tie=_u2"), 4);
  EXPECT_EQ(unroll_after("boost=_u2"), 2);
}

TEST_F(Tuning, FlagsABusyGpuAndNeverLetsItReplaceACleanWinner) {
  EXPECT_EQ(tune("--sizes 1e3", "busy=1")["disturbed"], true);
  const auto clean = tune("--sizes 1e3");
  EXPECT_EQ(clean["disturbed"], false);
  EXPECT_EQ(tune("--sizes 1e3 --retime", "busy=1 boost=b128")["config"], clean["config"]);
  EXPECT_EQ(count("wins WHERE disturbed"), 0);
}

TEST_F(Tuning, KeepsCleanTrialsThroughARetimingOnABusyGpu) {
  const auto clean_times = [&] {
    return std::pair(count("trials WHERE screen_us AND NOT screen_disturbed"),
                     count("trials WHERE final_us AND NOT final_disturbed"));
  };
  tune("--sizes 1e3");
  const auto before = clean_times();
  ASSERT_GT(before.second, 0);
  tune("--sizes 1e3 --retime", "busy=1");
  EXPECT_EQ(clean_times(), before);
}

TEST_F(Tuning, BlamesNoCandidateForAWorkerThatWasKilled) {
  const Finished finished = run(std::string(small_space) + "--sizes 1e3", "killed=b256");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.err, HasSubstr("the worker was killed"));
  EXPECT_EQ(tune("--sizes 1e3")["failed_trial_count"], 0);
}

TEST_F(Tuning, SkipsASizeThatDoesNotFit) {
  const auto results = run_json(std::string(small_space) + "--sizes 1e3,1e12")["results"];
  EXPECT_EQ(results[0]["status"], "tuned");
  EXPECT_EQ(results[1]["status"], "skipped");
  EXPECT_THAT(results[1]["reason"].get<std::string>(), HasSubstr("needs 4000.0 GB"));
}

TEST_F(Tuning, StopsAtItsBudgetAndSaysWhatIsLeft) {
  tune("--sizes 1e3");
  const auto results =
      run_json(std::string(small_space) + "--sizes 1e3,1e5 --budget 2s --timeout 1h",
               "hang=redux")["results"];
  EXPECT_EQ(results[0]["status"], "tuned");
  EXPECT_THAT(results[1]["reason"].get<std::string>(), HasSubstr("same command goes on"));
  EXPECT_EQ(count("trials WHERE outcome != 'ok'"), 0);
}

TEST_F(Tuning, DoesNotPromiseThatARetimingGoesOnAfterItsBudget) {
  const Finished finished =
      run(std::string(small_space) + "--sizes 1e3 --retime --budget 1s --timeout 1h", "hang=redux");
  EXPECT_THAT(finished.out, HasSubstr("the budget ran out; --retime starts again"));
}

TEST_F(Tuning, SeveralTunersShareADatabase) {
  Process first(command(std::string(small_space) + "--sizes 1e3 --json"));
  Process second(command(std::string(small_space) + "--sizes 2e3 --json"));
  const auto trials_of = [](Process& process) {
    return nlohmann::json::parse(process.wait().out)["results"][0]["trial_count"].get<int>();
  };
  const int trials = trials_of(first) + trials_of(second);
  EXPECT_EQ(count("trials"), trials);
  EXPECT_EQ(count("winners"), 4);
}

class Stopped : public CommandTest, public testing::WithParamInterface<int> {};

TEST_P(Stopped, LeavesNoWorkerAndResumes) {
  // The opening has no ticket, so trials are committed by the time that one hangs.
  write_table(database, {});
  prctl(PR_SET_CHILD_SUBREAPER, 1);  // so that an orphaned worker becomes our child
  Process tuner(command(std::string(small_space) + "--sizes 1e3 --timeout 1h", "hang=ticket"));
  while (count("trials") == 0) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  kill(GetParam() == SIGINT ? -tuner.id() : tuner.id(), GetParam());
  EXPECT_EQ(tuner.wait().status, 128 + GetParam());
  // The worker is the group's last member. Were it left running, this would never end.
  while (waitpid(-tuner.id(), nullptr, 0) > 0) {
  }

  const std::int64_t kept = count("trials");
  const auto resumed = tune("--sizes 1e3");
  EXPECT_EQ(resumed["new_trial_count"], resumed["trial_count"].get<int>() - kept);
  EXPECT_EQ(count("winners"), 2);
}

INSTANTIATE_TEST_SUITE_P(Tuning, Stopped, testing::Values(SIGINT, SIGKILL),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace redux::test
