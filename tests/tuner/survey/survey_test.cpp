// `redux-tune --survey`, and the calls that its predictors then serve.
#include <redux/redux.hpp>

#include "tests/fake_cuda/backstage.hpp"
#include "tests/tuner/stand_in_test.hpp"

namespace redux::test {
namespace {

using nlohmann::json;
using testing::HasSubstr;

class Survey : public StandInTest {
 protected:
  json survey(const std::string& layouts, const std::string& script = "") const {
    return run_json(quick + layouts, small_gpu + script)["results"];
  }

  std::string steps_stored() const {
    return fmt::to_string(
        fmt::join(db::Database(database, db::Access::read).table().predictors.at(0).steps, "\n"));
  }

  const std::string quick = "--survey --effort quick --ops sum --dtypes f32 --layouts ";
  // The scripted driver would take long over the large shapes.
  const std::string small_gpu = "taken=1063600000 ";
};

TEST_F(Survey, FitsAPredictorThatCallsUseAndResumes) {
  const json first = survey("rows")[0];
  EXPECT_EQ(first["status"], "fitted");
  EXPECT_GT(first["judged_shape_count"], 0);
  EXPECT_GT(first["new_trial_count"], 100);
  const std::string steps = steps_stored();

  const json choice = explained("--shape 37x4001");
  EXPECT_EQ(choice["match"], "predicted");
  EXPECT_EQ(choice["predictor"]["mean_over_best"], first["mean_over_best"]);
  EXPECT_THAT(steps, HasSubstr(choice["config"].dump()));

  // A shape at the edge of the free memory may fit only now.
  EXPECT_LT(survey("rows")[0]["new_trial_count"], 20);
  EXPECT_EQ(steps_stored(), steps);
}

TEST_F(Survey, FindsTheFastKernelAndLeavesOutAWrongOne) {
  survey("rows", "boost=rows_b256_u8");
  EXPECT_EQ(explained("--shape 64x8000")["config"]["unroll"], 8);
  std::filesystem::remove(database);
  survey("rows", "boost=rows_b256_u8 drop=rows_b256_u8");
  EXPECT_EQ(explained("--shape 64x8000")["config"]["unroll"], 4);
}

TEST_F(Survey, FailsIfNoKernelIsRight) {
  const Finished finished = run(quick + "rows", small_gpu + "drop=rows_");
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.out, HasSubstr("no candidate passed"));
  EXPECT_EQ(count("redux_predictors"), 0);
}

TEST_F(Survey, SharesItsFamiliesAmongShards) {
  const json all = run_json("--survey --dry-run")["families"];
  json joined = json::array();
  for (const std::string shard : {"1/3", "2/3", "3/3"}) {
    const json own = run_json("--survey --dry-run --shard " + shard)["families"];
    EXPECT_LT(own.size(), all.size());
    joined.insert(joined.end(), own.begin(), own.end());
  }
  EXPECT_EQ(joined, all);
}

TEST_F(Survey, RefusesWhatItCannotUse) {
  expect_failure("--survey --layouts keys", 2, "a survey takes flat, rows, columns and segments");
  expect_failure("--survey --sizes 1e3", 2, "--sizes");
  expect_failure("--layouts rows", 2, "--survey");
}

// With a predictor of three kernels, which the rule does not have.
class ThreeKernels : public StandInTest {
 protected:
  void SetUp() override {
    const auto config = [](int block_size) {
      return to_json(
          core::Config{.strategy = core::Strategy::rows, .block_size = block_size, .unroll = 1});
    };
    write_table(database, {.predictors = {predictor_of(f32_sum(1).at({core::Layout::rows, 2, 2}),
                                                       {"results <= 8", config(512),
                                                        "results <= 64", config(64), config(1024)},
                                                       core::gpus().front().model)}});
  }
};

TEST_F(ThreeKernels, AreLoadedByTheFirstCallSoThatABatchMayGrow) {
  const auto loads_after_the_first_call = [&] {
    CUdeviceptr address = 0;
    REDUX_CU(MemAlloc, &address, 257 * 1000 * sizeof(float));
    auto* const in = static_cast<float*>(core::to_pointer(address));
    const Library library({database}, {.isolated = true});
    library.sum(in, rows(2, 1000), in + 256'000);
    const int loads = driver_calls("LibraryLoadData");
    for (int batch = 1; batch <= 256; ++batch) library.sum(in, rows(batch, 1000), in + 256'000);
    return driver_calls("LibraryLoadData") - loads;
  };
  in_new_process([&] {
    const ScopedVariable preloading("REDUX_NO_PRELOAD", "0");
    EXPECT_EQ(loads_after_the_first_call(), 0);
  });
  in_new_process([&] {
    const ScopedVariable not_preloading("REDUX_NO_PRELOAD", "1");
    EXPECT_GE(loads_after_the_first_call(), 2);
  });
}

TEST_F(ThreeKernels, AreInAnExportedTable) {
  run_json("export -o " + folder / "app.redux");
  for (const std::string shape : {"4x1000", "40x1000", "400x1000"}) {
    const json choice =
        explained("--no-compile --db " + folder / "app.redux" + " --shape " + shape);
    EXPECT_EQ(choice["match"], "predicted");
    EXPECT_EQ(choice["kernel"], "stored");
  }
}

TEST_F(ThreeKernels, AreInATableForTheCallsThatBorrowThem) {
  core::replace_file(folder / "calls.csv", "op,dtype,shape\nmax,i32,40x1000\n");
  const std::string table = folder / "app.redux";
  for (const std::string& flags :
       {"--workload " + folder / "calls.csv",
        std::string("--ops max,bit_or --dtypes i32,f16 --layouts rows")}) {
    run_json(fmt::format("export {} -o {}", flags, table));
    const json choice =
        explained("--no-compile --op max --dtype i32 --shape 40x1000 --db " + table);
    EXPECT_EQ(choice["match"], "predicted");
    EXPECT_EQ(choice["config"]["block_size"], 64);
    EXPECT_EQ(choice["kernel"], "stored");
  }
  EXPECT_EQ(run_json("export --ops nansum --dtypes f32 --layouts rows -o " +
                     folder / "p.json")["predictor_count"],
            1);
  expect_failure("export --ops max --dtypes i8 --layouts rows -o " + table, 1, "no such winners");
}

TEST_F(ThreeKernels, AreEachVerified) {
  EXPECT_EQ(run_json("verify " + database)["winners"].size(), 3);
  EXPECT_EQ(run("verify " + database, "drop=rows_b1024").status, 1);
}

TEST_F(ThreeKernels, AreShownForEachModeAndInputStateThatTheyServe) {
  EXPECT_EQ(run_json("show --mode fast --input warm")["predictors"].size(), 1);
  EXPECT_EQ(run_json("show --mode invariant")["predictors"].size(), 0);
}

TEST_F(ThreeKernels, AreNotImportedUnderAnOperatorThatNoSurveyTakes) {
  run_json("export -o " + folder / "p.json");
  std::string text = core::read_file(folder / "p.json").value();
  core::replace_file(folder / "p.json",
                     text.replace(text.find("\"sum\""), 5, "\"user_0123456789abcdef\""));
  expect_failure("import " + folder / "p.json", 1, "a predictor is of a built-in operator");
}

TEST_F(ThreeKernels, AreNotKeptOverAnEditInSilence) {
  const std::string file = folder / "p.json";
  run_json("export -o " + file);
  EXPECT_EQ(run("import " + file).err, "");

  std::string text = core::read_file(file).value();
  core::replace_file(file, text.replace(text.find("<= 8"), 4, "<= 9"));
  EXPECT_THAT(run("import " + file).err, HasSubstr("to take it, add --replace"));
  EXPECT_EQ(explained("--shape 9x1000")["config"]["block_size"], 64);
  EXPECT_EQ(run("import --replace " + file).err, "");
  EXPECT_EQ(explained("--shape 9x1000")["config"]["block_size"], 512);
}

TEST_F(ThreeKernels, DoNotUndoAnEdit) {
  const std::string original = folder / "original.json";
  const std::string edited = folder / "edited.json";
  run_json("export -o " + original);
  std::string text = core::read_file(original).value();
  core::replace_file(edited, text.replace(text.find("<= 8"), 4, "<= 9"));
  expect_failure("import --replace " + edited + " " + original, 1,
                 "original.json: an earlier file has another version");

  run_json("import --replace " + edited);
  EXPECT_THAT(run("import " + original).err, HasSubstr("to take it, add --replace"));
  EXPECT_EQ(explained("--shape 9x1000")["config"]["block_size"], 512);
}

TEST_F(ThreeKernels, AreNamedAsTheReasonForAnEmptyReport) {
  expect_failure("report -o " + folder / "report.html", 1, "has predictors but no winners");
}

TEST_F(ThreeKernels, BoundTheSearchOnRequest) {
  run_json("--portfolio --dtypes f32 --shapes 16x1000");
  const auto trials_with = [&](int block_size, int unroll) {
    return count(
        fmt::format("trials JOIN configs ON configs.id = config_id WHERE json LIKE "
                    "'%block_size\":{},%unroll\":{}%'",
                    block_size, unroll));
  };
  EXPECT_GT(trials_with(1024, 1), 0);
  EXPECT_EQ(trials_with(256, 2), 0);
}

}  // namespace
}  // namespace redux::test
