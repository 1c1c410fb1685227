// Machines that are at fault, that have several NVRTCs, or whose GPU is newer than their NVRTC.
#include <redux/redux.hpp>
#include <set>

#include "runtime/src/problem/arch.hpp"
#include "tests/tuner/stand_in_test.hpp"

namespace redux::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class FaultyMachine : public StandInTest {
 protected:
  void SetUp() override {
    tune("--sizes 1e3");
    db::Connection(database, db::Access::write, {}).execute("UPDATE wins SET pinned = 1");
    std::filesystem::remove_all(folder / "cache");
  }

  // With a new driver, no stored trial counts, so the pins are tried again.
  void expect_stop(const std::string& arguments, const std::string& script,
                   const std::string& cause) const {
    SCOPED_TRACE(arguments + " with " + script);
    const db::Contents before = db::Database(database, db::Access::read).contents();
    const Finished finished = run(arguments, script + " driver=13020");
    EXPECT_NE(finished.status, 0);
    EXPECT_NE(finished.status, 2);
    EXPECT_THAT(finished.err, AllOf(HasSubstr(cause), Not(HasSubstr("rejected"))));
    EXPECT_EQ(finished.out, "");
    const db::Contents after = db::Database(database, db::Access::read).contents();
    EXPECT_TRUE(after.table.winners == before.table.winners);
    EXPECT_TRUE(after.ladders == before.ladders);
    EXPECT_EQ(count("trials WHERE outcome != 'ok'"), 0);
  }

  void expect_each_stops(const std::string& script, const std::string& cause) const {
    for (const std::string& arguments :
         {retune, "verify " + database, std::string("ladder --sizes 1e3")}) {
      expect_stop(arguments, script, cause);
    }
  }

  const std::string retune = small_space + std::string("--sizes 1e3");
  const std::string own_file = REDUX_ROOT "/examples/operators/plain_sum.cu";
};

TEST_F(FaultyMachine, AnNvrtcWithoutItsBuiltinsStopsEveryCommandAndChangesNothing) {
  const std::string before = *core::read_file(database);
  const ScopedVariable broken("REDUX_NVRTC", install_nvrtc("12.8", /*has_builtins=*/false));
  const std::string cause = "does not work (nvrtc: error: failed to open libnvrtc-builtins";
  expect_each_stops("", cause);
  expect_stop(retune + " --op-file " + own_file, "", cause);
  expect_stop(std::string("compile --arch sm_90") + small_space, "", cause);
  expect_stop("export -o " + folder / "t.redux", "", cause);
  EXPECT_TRUE(core::read_file(database) == before);
  EXPECT_FALSE(std::filesystem::exists(folder / "t.redux"));
}

TEST_F(FaultyMachine, AnNvrtcThatFailsMidwayIsHeldAgainstNoConfig) {
  expect_stop(retune, "breaks=single_b256", "NVRTC 12.9 at");
  expect_stop(retune, "starves=single_b256", "NVRTC ran out of host memory");
  expect_stop(retune, "rejects=__global__", "does not work");
  EXPECT_EQ(tune("--sizes 1e3", "driver=13020")["pinned"], true);
}

TEST_F(FaultyMachine, IsToldFromAConfigThatDoesNotCompile) {
  EXPECT_EQ(tune("--sizes 2e3", "rejects=_b128")["config"]["block_size"], 256);
  EXPECT_GT(count("trials WHERE outcome = 'not_compiled'"), 0);
}

TEST_F(FaultyMachine, AnErrorThatNoKernelCausesIsHeldAgainstNone) {
  for (const int error : {CUDA_ERROR_ECC_UNCORRECTABLE, CUDA_ERROR_UNKNOWN}) {
    expect_each_stops("fault=redux_sum error=" + std::to_string(error), "cuLaunchKernelEx failed");
  }
}

TEST_F(FaultyMachine, AGpuThatIsLostUnderACandidateIsNotItsCrash) {
  for (const std::string& arguments :
       {retune, "verify " + database, std::string("ladder --sizes 1e3")}) {
    expect_stop(arguments, "fault=redux_sum lost=" + folder / "lost", "no usable GPU");
    std::filesystem::remove(folder / "lost");
  }
}

TEST_F(FaultyMachine, AGpuWithRoomForOnlySomeStepsLeavesTheStoredLadder) {
  run_json("ladder --sizes 3e6");
  const std::int64_t timed = count("ladder_steps WHERE time_us > 0");
  const Finished full = run("ladder --sizes 3e6", "taken=" + std::to_string((1024 - 30) << 20));
  ASSERT_THAT(full.out, AllOf(HasSubstr("GPU memory"), HasSubstr("tuned")));
  EXPECT_THAT(full.err, HasSubstr("the stored times stay"));
  EXPECT_EQ(count("ladder_steps WHERE time_us > 0"), timed);
}

TEST_F(FaultyMachine, TrialsThatAnotherMachineCouldNotCompileReplaceNoneInAnImport) {
  const std::string sick = folder / "sick.db";
  std::filesystem::copy_file(database, sick);
  db::Connection(sick, db::Access::write, {})
      .execute("UPDATE trials SET outcome = 'not_compiled', screen_us = NULL, final_us = NULL");
  run_json("import " + sick);
  EXPECT_EQ(count("trials WHERE outcome != 'ok'"), 0);
}

TEST_F(FaultyMachine, TheLibraryBlamesABrokenNvrtcAndNotTheOperator) {
  in_new_process([&] {
    const ScopedVariable broken("REDUX_NVRTC", install_nvrtc("12.8", /*has_builtins=*/false));
    const Op own = define_operator(*core::read_file(own_file));
    EXPECT_THAT(
        [&] {
          Plan({own, Dtype::f32, 1000});
        },
        testing::Throws<Error>(AllOf(testing::Property(&Error::status, REDUX_ERROR_NO_KERNEL),
                                     testing::Property(&Error::what, HasSubstr("does not work")))));
  });
}

TEST_F(FaultyMachine, TheLibraryKeepsAWinnerThatTheDriverOnceFailedToLoad) {
  in_new_process([&] {
    const Library library({database}, {.isolated = true, .no_compile = true});
    const Problem problem{Op::sum, Dtype::f32, 1000};
    {
      const ScopedVariable script("FAKE_CUDA", "unloadable=redux error=999");
      EXPECT_THAT([&] { library.plan(problem); },
                  testing::Throws<Error>(testing::Property(&Error::status, REDUX_ERROR_CUDA)));
    }
    EXPECT_EQ(library.plan(problem).choice().match, Match::same_shape);
  });
}

class Toolkits : public StandInTest {
 protected:
  // What made the winners' cubins, when these NVRTCs are on the loader's path in this order.
  std::set<std::string> makers(const std::vector<std::string>& libraries,
                               const std::string& script) const {
    std::string path = core::environment("LD_LIBRARY_PATH").value();
    for (const std::filesystem::path library : libraries)
      path += ":" + library.parent_path().string();
    const ScopedVariable unnamed("REDUX_NVRTC", "");
    const ScopedVariable loader("LD_LIBRARY_PATH", path);
    std::filesystem::remove(database);
    const Finished finished = run(small_space + std::string("--sizes 1e3"), script);
    if (finished.status != 0) return {finished.err};
    return makers_in(database);
  }

  static std::set<std::string> makers_in(const std::string& file) {
    std::set<std::string> all;
    for (const db::Cubin& cubin : db::Database(file, db::Access::read).table().cubins)
      all.emplace(cubin.image.begin() + 5, cubin.image.end());
    return all;
  }
};

TEST_F(Toolkits, AV100TakesTheOneThatStillServesIt) {
  EXPECT_THAT(makers({install_nvrtc("13.0"), install_nvrtc("12.9")}, "major=7"),
              ElementsAre("12.9 -arch=sm_70"));
}

TEST_F(Toolkits, AnSm120TakesTheOneThatKnowsItAndThatItsDriverLoads) {
  EXPECT_THAT(makers({install_nvrtc("13.0"), install_nvrtc("12.4"), install_nvrtc("12.8")},
                     "major=12 driver=12080"),
              ElementsAre("12.8 -arch=sm_120"));
}

TEST_F(Toolkits, OneThatWorksGoesBeforeOneWithoutItsBuiltins) {
  EXPECT_THAT(makers({install_nvrtc("12.3", /*has_builtins=*/false), install_nvrtc("12.4")},
                     "driver=12040"),
              ElementsAre("12.4 -arch=sm_90"));
}

TEST_F(Toolkits, OneThatKnowsTheGpuGoesBeforeOneThatKnowsOnlyItsMajor) {
  EXPECT_THAT(
      makers({install_nvrtc("12.8"), install_nvrtc("12.9")}, "major=12 minor=1 driver=12090"),
      ElementsAre("12.9 -arch=sm_121"));
}

TEST_F(Toolkits, OneThatKnowsOnlyTheGpusMajorServesEveryCommandAndTheLibrary) {
  const ScopedVariable old("REDUX_NVRTC", install_nvrtc("12.8"));
  const std::string gpu = "major=10 minor=3";
  tune("--sizes 1e3", gpu);
  EXPECT_THAT(makers_in(database), ElementsAre("12.8 -arch=sm_100"));
  EXPECT_EQ(run_json("export --arch sm_121 -o " + folder / "t.redux")["archs"],
            nlohmann::json({103, 121}));
  EXPECT_THAT(makers_in(folder / "t.redux"), ElementsAre("12.8 -arch=sm_100", "12.8 -arch=sm_120"));
  EXPECT_EQ(run_json("verify " + folder / "t.redux", gpu)["winners"][0]["status"], "ok");
  expect_failure("--sizes 1e3", 3, "cannot compile for sm_101", "major=10 minor=1");
  in_new_process([&] {
    const ScopedVariable script("FAKE_CUDA", "major=12 minor=1");
    EXPECT_NO_THROW(Plan({Op::max, Dtype::f32, 1000}));
  });
}

TEST_F(Toolkits, ATableServesTheLaterGpusOfItsMajorButNoTegra) {
  const std::string table = folder / "t.redux";
  tune("--sizes 1e3", "major=8");
  run_json("export -o " + table);
  const std::string explain = "explain --size 1e6 --no-compile --db " + table + " --arch ";
  EXPECT_EQ(run(explain + "sm_86").status, 0);
  for (const char* other : {"sm_75", "sm_87", "sm_90"}) EXPECT_EQ(run(explain + other).status, 1);
  EXPECT_EQ(run_json("verify " + table, "major=8 minor=6")["winners"][0]["status"], "stale");
  in_new_process([&] {
    const ScopedVariable script("FAKE_CUDA", "major=8 minor=6");
    EXPECT_NO_THROW(Library({table}, {.no_compile = true}).plan({Op::sum, Dtype::f32, 1'000'000}));
  });
}

static_assert(core::runs_on(86, 89) && core::runs_on(87, 87));
static_assert(!core::runs_on(86, 80) && !core::runs_on(87, 89) && !core::runs_on(100, 110));

}  // namespace
}  // namespace redux::test
