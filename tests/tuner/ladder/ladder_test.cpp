// `redux-tune ladder`, and what becomes of its records.
#include <csignal>
#include <thread>

#include "runtime/src/jit/nvrtc.hpp"
#include "tests/tuner/command_test.hpp"
#include "tuner/ladder/kernels.hpp"

namespace redux::test {
namespace {

class LadderCommand : public CommandTest {
 protected:
  static constexpr std::int64_t lines = tuner::ladder::steps.size() + 1;

  // Of the first size.
  nlohmann::json climb(const std::string& arguments, const std::string& script = "") const {
    return run_json("ladder " + arguments, script)["ladders"][0];
  }
};

TEST(LadderKernels, CompileApartFromTheLibrarysTemplates) {
  for (const int arch : {75, 90, 120}) {
    if (core::arch_objection(arch)) continue;
    const std::vector<std::uint8_t> image = tuner::ladder::compile_kernels(arch);
    const std::string bytes(image.begin(), image.end());
    for (const auto& step : tuner::ladder::steps) {
      EXPECT_NE(bytes.find(".text." + step.kernel() + '\0'), std::string::npos) << step.name;
    }
  }
  for (const core::EmbeddedFile& file : core::embedded_templates()) {
    EXPECT_THAT(file.path, testing::Not(testing::HasSubstr("ladder")));
  }
}

TEST_F(LadderCommand, TimesEachStepThroughAllItsPassesAtItsBestBlockSize) {
  const auto steps = climb("--sizes 100001")["steps"];
  ASSERT_EQ(steps.size(), lines);
  for (const auto& step : steps) {
    ASSERT_EQ(step["outcome"], "ok") << step;
    const double time_us = step["time_us"];
    EXPECT_NEAR(step["gbs"], 400.004 / time_us, 1e-6);
    EXPECT_NEAR(step["speedup"], steps[0]["time_us"].get<double>() / time_us, 1e-6);
  }
  // The script takes 3 us a launch, 1 for a clearing, and 1 for every 1e5 threads.
  EXPECT_EQ(steps[0]["block_size"], 256);
  EXPECT_NEAR(steps[0]["time_us"], 3 * (17 + 2) + 2, 0.1);
  EXPECT_EQ(steps[1]["block_size"], 512);  // slower by the launch, but it saves a pass
  EXPECT_NEAR(steps[1]["time_us"], 2 * 4 + 1, 0.1);
  EXPECT_NEAR(steps[7]["time_us"], 1 + 3 + 1, 0.1);
}

TEST_F(LadderCommand, EndsWithWhatTheRuntimeWouldChoose) {
  EXPECT_EQ(climb("--sizes 1e4", "major=8")["tuned"]["match"], "built_in_rule");
  const auto tuned = tune("--sizes 1e4");
  const auto ladder = climb("--sizes 1e4");
  EXPECT_EQ(ladder["tuned"]["config"], tuned["config"]);
  EXPECT_EQ(ladder["tuned"]["source"], database);
  EXPECT_NEAR(ladder["steps"].back()["time_us"], tuned["time_us"], 0.01);
  EXPECT_THAT(run("ladder --sizes 2e4").out,
              testing::ContainsRegex("tuned .*x .*nearest tuned shape.*\\(redux.db\\)"));
}

TEST_F(LadderCommand, NamesAStepThatFailsAndTimesTheRest) {
  for (const auto& [script, outcome] :
       {std::pair("drop=strided", "wrong"), {"fault=strided", "crashed"}}) {
    const Finished finished = run("ladder --sizes 1e3", script);
    EXPECT_EQ(finished.status, 1);
    EXPECT_THAT(finished.err, testing::HasSubstr("redux-tune: strided failed at 1e3"));
    EXPECT_THAT(finished.out, testing::ContainsRegex(fmt::format("strided .* {}: ", outcome)));
    EXPECT_EQ(count("ladder_steps WHERE time_us > 0"), lines - 1);
  }
  EXPECT_EQ(run("ladder --sizes 1e3", "crash=redux_sum").status, 1);
  EXPECT_EQ(count("ladder_steps WHERE time_us > 0 AND name != 'tuned'"), lines - 1);
}

TEST_F(LadderCommand, SkipsWhatIsTooLargeOrTooSlow) {
  const auto steps = run_json("ladder --sizes 1e3,1e9")["ladders"][1]["steps"];
  for (const auto& step : steps) {
    EXPECT_EQ(step["outcome"], "skipped");
    EXPECT_THAT(step["detail"].get<std::string>(),
                testing::HasSubstr(step["label"] == "7a" ? "too long" : "GPU memory"));
  }
  EXPECT_EQ(count("ladder_steps"), lines);
  EXPECT_THAT(run("ladder --sizes 1e9").err, testing::HasSubstr("nothing was measured"));
}

TEST_F(LadderCommand, RefusesBadUsageBeforeItWritesAnything) {
  expect_failure("ladder --sizes 1e9..1e3", 2, "runs backward", "gpus=0");
  expect_failure("ladder --db times.csv", 2, "a database is an SQLite file");
  expect_failure("--dtypes f16 ladder", 2, "not a flag of `ladder`");
  expect_failure("ladder", 3, "no usable GPU", "gpus=0");
  EXPECT_FALSE(std::filesystem::exists(database));
}

TEST_F(LadderCommand, KeepsTheFinishedSizesOnCtrlC) {
  write_table(database, {});
  Process ladder(command("ladder --sizes 1e3..1e8"));
  while (count("ladder_steps") == 0) std::this_thread::sleep_for(std::chrono::milliseconds(20));
  kill(-ladder.id(), SIGINT);
  EXPECT_EQ(ladder.wait().status, 130);
  EXPECT_EQ(count("ladder_steps") % lines, 0);
}

TEST_F(LadderCommand, AnImportKeepsTheCleanerLadderWhole) {
  const std::string clean = folder / "clean.db";
  const std::string busy = folder / "busy.db";
  climb("--sizes 1e3 --db " + clean);
  climb("--sizes 1e3,2e3 --db " + busy, "busy=1");
  EXPECT_EQ(run_json("import " + busy)["new_ladder_count"], 2);
  EXPECT_EQ(run_json("import " + clean)["new_ladder_count"], 1);
  EXPECT_EQ(run_json("import " + busy + " " + clean)["new_ladder_count"], 0);
  EXPECT_EQ(count("ladder_steps WHERE disturbed"), lines);
  EXPECT_EQ(count("ladder_steps WHERE NOT disturbed"), lines);
}

TEST_F(LadderCommand, KeepsCleanTimesAgainstABusyGpu) {
  climb("--sizes 1e3");
  EXPECT_THAT(run("ladder --sizes 1e3", "busy=1").err, testing::HasSubstr("the stored times stay"));
  EXPECT_EQ(count("ladder_steps WHERE NOT disturbed"), lines);
}

TEST_F(LadderCommand, IsReportedButNotExported) {
  const std::string report = "report -o " + folder / "report.html";
  climb("--sizes 1e3");
  EXPECT_EQ(run_json(report, "gpus=0")["ladder_count"], 1);
  expect_failure(report + " --ops max", 1, "has no such");
  tune("--sizes 1e3");
  run_json("export -o " + folder / "t.redux");
  EXPECT_EQ(run_json(report + " --db " + folder / "t.redux")["ladder_count"], 0);
}

}  // namespace
}  // namespace redux::test
