// export, import and verify, and the holes that explain finds.
#include <csignal>
#include <regex>
#include <thread>

#include "runtime/src/jit/source.hpp"
#include "runtime/src/library/sources.hpp"
#include "runtime/src/select/lookup.hpp"
#include "runtime/src/system/files.hpp"
#include "tests/tuner/command_test.hpp"
#include "tuner/cli/files.hpp"
#include "tuner/deploy/required_kernels.hpp"

namespace redux::test {
namespace {

using testing::HasSubstr;

class Deploying : public CommandTest {
 protected:
  // Neither command needs a GPU.
  std::string exported(const std::string& name, const std::string& arguments = "") const {
    run_json("export -o " + folder / name + " " + arguments, "gpus=0");
    return core::read_file(folder / name).value_or("");
  }

  nlohmann::json import(const std::string& arguments) const {
    return run_json("import " + arguments, "gpus=0");
  }

  // A copy of the database as JSON, with the first match of `from` replaced.
  std::string edited(const std::string& from, const std::string& to) const {
    core::replace_file(folder / "edited.json",
                       std::regex_replace(exported("edited.json"), std::regex(from), to,
                                          std::regex_constants::format_first_only));
    return folder / "edited.json";
  }

  std::string workload(const std::string& rows) const {
    core::replace_file(folder / "calls.csv", "op,dtype,size,mode,input_state\n" + rows);
    return " --workload " + folder / "calls.csv ";
  }
};

TEST_F(Deploying, ExportImportAndExportGiveTheSameBytesInEveryForm) {
  tune("--sizes 1e3,1e5");
  import(edited("\"block_size\":256", "\"block_size\":128"));
  for (const std::string through : {"t.redux", "t.json"}) {
    exported(through);
    const std::string copy = folder / (through + ".db");
    import(folder / through + " --db " + copy);
    for (const std::string form : {"x.redux", "x.cpp", "x.json", "x.csv"}) {
      EXPECT_TRUE(exported(form) == exported("copy-" + form, "--db " + copy)) << through << form;
    }
  }
}

TEST_F(Deploying, KernelsForUntunedGpusAndProblemsSurviveARoundTrip) {
  tune("--sizes 1e3");
  const std::string first =
      exported("t.redux", "--arch sm_80" + workload("sum,f32,1\nmax,f32,1\n"));
  import(folder / "t.redux --db " + folder / "copy.db");
  EXPECT_TRUE(exported("again.redux", "--db " + folder / "copy.db") == first);
}

TEST_F(Deploying, ATableOfRowsIsNarrowedAndRefreshedWithNoOtherKernels) {
  const std::string table = folder / "t.redux";
  const std::string first =
      exported("t.redux", "--arch sm_90 --ops max --dtypes i8 --layouts rows");
  EXPECT_TRUE(exported("narrow.redux", "--ops max --db " + table) == first);
  run_json("refresh " + table, "gpus=0");
  EXPECT_TRUE(core::read_file(table) == first);
}

TEST_F(Deploying, ATableForAnUntunedArchitectureServesItsShippedWinners) {
  exported("t.redux", "--arch sm_90 --ops max --dtypes i8");
  EXPECT_EQ(explained("--op max --dtype i8 --size 1e6 --device H100 --no-compile --db " +
                      folder / "t.redux")["match"],
            "same_shape");
}

TEST_F(Deploying, ExportFiltersAndNamesTheOldestDriver) {
  core::Device other = h100();
  other.name = "RTX 4090";
  write_table(database, {{winner_of(f32_sum(1000), {}), winner_of(f32_sum(2000), {}, other),
                          winner_of(problem_of(REDUX_OP_MAX, REDUX_DTYPE_I32, 7), {})},
                         {}});
  const auto winners = [&](const std::string& filter) {
    return run_json("export -o " + folder / "t.csv " + filter)["winner_count"];
  };
  EXPECT_EQ(winners(""), 3);
  EXPECT_EQ(winners("--device h100"), 2);
  EXPECT_EQ(winners("--device h100,4090 --dtypes f32"), 2);
  EXPECT_EQ(winners("--ops max"), 1);
  EXPECT_EQ(winners(workload("max,i32,99\n")), 1);
  expect_failure("export --ops min -o " + folder / "t.csv", 1, "has no such winners");

  const auto rule =
      run_json("export --ops sum --dtypes f32 --arch sm_80 --device none -o " + folder / "t.redux");
  EXPECT_EQ(rule["archs"], nlohmann::json({80}));
  EXPECT_EQ(rule["oldest_driver"],
            tuner::read_table(folder / "t.redux").cubins[0].cuda_major == 12 ? 525 : 580);
}

TEST_F(Deploying, CsvHasTheSameColumnsWhateverItHolds) {
  write_table(database, {{winner_of(f32_sum(1000), {})}, {}});
  EXPECT_EQ(exported("t.csv"),
            "device,arch,sm_count,l2_bytes,memory_gib,"
            "op,dtype,accumulator,mode,input_state,shape,size,time_us,noise_us,"
            "disturbed,pinned,strategy,block_size,elements_per_thread,unroll,vector_bytes,"
            "load_hint,block_stage,atomic_scope,blocks_per_sm,prefetch_tiles,sweep,batches,lanes,"
            "column_loads,threads_per_sm,segment_stage,twin_blocks_per_sm,twin_prefetch_tiles\n"
            "NVIDIA H100 80GB HBM3,90,132,52428800,80,"
            "sum,f32,f32,repeatable,cold,,1000,5.0,0.01,false,false,"
            "multipass,256,16,4,16,plain,shuffle,block,0,0,forward,,,,,,,\n");
}

TEST(Needs, CoverWhateverLookupChoosesAtAnySize) {
  const core::Device shipped =
      tuner::read_table(REDUX_ROOT "/db/shipped/h200.json").winners[0].device;
  const db::Table table{
      {winner_of(f32_sum(3000), config_of(core::Strategy::single, 96), shipped),
       winner_of(f32_sum(3'000'000), config_of(core::Strategy::ticket, 160), shipped)},
      {}};
  const tuner::RequiredKernels needs = tuner::required_kernels(table, {{f32_sum(0), 90}});
  core::Catalog catalog;
  catalog.add("table", table);
  for (int with_shipped = 0; with_shipped < 2; ++with_shipped, core::add_shipped(catalog)) {
    for (const core::Mode mode : f32_sum(0).kindred_modes()) {
      const core::Lookup lookup(catalog, f32_sum(0).in_mode(mode), shipped);
      for (std::uint64_t size = 0; size < core::max_size; size += 1 + size / 50) {
        const core::Config config = lookup.choose(size).config;
        ASSERT_TRUE(needs.contains({core::kernel_name(f32_sum(0), config), 90})) << size;
        ASSERT_TRUE(needs.contains({core::kernel_name(f32_sum(0), stateless(config)), 90})) << size;
      }
    }
  }
}

TEST_F(Deploying, ExplainFindsHolesAndItsCommandFillsThem) {
  tune("--sizes 1e5");
  exported("t.redux");
  const std::string calls = workload("sum,f32,1e5\nsum,f32,7,fast,produced\nsum,f32,1e11\n");
  const std::string explain = "explain --no-compile --db " + folder / "t.redux" + calls;
  const auto served = run_json(explain + "--arch sm_90", "gpus=0")["problems"];
  EXPECT_EQ(served.size(), 3);
  for (const auto& problem : served) EXPECT_EQ(problem["kernel"], "stored");
  EXPECT_EQ(run(explain + "--demand tuned", "gpus=0").status, 1);

  const Finished holes = run(explain + "--arch sm_80", "gpus=0");
  EXPECT_EQ(holes.status, 1);
  EXPECT_THAT(holes.err, HasSubstr("3 of 3 calls would fail"));
  const std::string advice = "export --ops sum --dtypes f32 --arch sm_80 -o ";
  EXPECT_THAT(holes.out, HasSubstr("redux-tune " + advice));
  std::filesystem::remove(database);
  run_json(advice + folder / "rule.redux", "gpus=0");
  const ScopedVariable tables("REDUX_TABLES", folder / "rule.redux");
  EXPECT_EQ(run(explain + "--arch sm_80", "gpus=0").status, 0);
}

TEST_F(Deploying, ExplainCountsOnlyTheKernelsThatThisDriverLoads) {
  tune("--sizes 1e3");
  db::Table table = tuner::read_table(database);
  for (db::Cubin& cubin : table.cubins) cubin.cuda_major = 14;
  write_table(folder / "new.db", table);
  const std::string explain =
      "explain --size 1e3 --no-compile --isolated --demand tuned --db " + folder / "new.db";
  EXPECT_EQ(run(explain, "driver=14000").status, 0);
  EXPECT_EQ(run(explain + " --device Scripted").status, 0);
  const Finished old = run(explain, "driver=13000");
  EXPECT_EQ(old.status, 1);
  EXPECT_THAT(old.out, HasSubstr("no kernel that this driver loads; with NVRTC 13, run: "));
}

TEST_F(Deploying, AFailedOrInterruptedExportLeavesTheOldFileWhole) {
  tune("--sizes 1e3");
  const std::string old = exported("t.redux");
  const std::string again = command("export --arch sm_80,sm_86,sm_89 -o " + folder / "t.redux");
  for (const int signal : {SIGINT, SIGKILL}) {
    const std::string cache = folder / ("cache" + std::to_string(signal));
    Process exporting(std::string("REDUX_CACHE=").append(cache).append(" ").append(again));
    while (!std::filesystem::exists(cache))
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    kill(exporting.id(), signal);
    EXPECT_EQ(exporting.wait().status, 128 + signal);
  }
  // A limit on the size of files stands for a full disk.
  const Finished full = Process("sh -c \"trap '' XFSZ; ulimit -f 20; exec env " +
                                command("export -o " + folder / "t.redux") + "\"")
                            .wait();
  EXPECT_THAT(full.err, HasSubstr("cannot write " + folder / "t.redux"));
  EXPECT_TRUE(core::read_file(folder / "t.redux") == old);
  for (const auto& file : std::filesystem::directory_iterator(folder / "")) {
    EXPECT_THAT(file.path().filename(), testing::Not(HasSubstr(".tmp")));
  }
}

TEST_F(Deploying, ImportGivesTheSameWinnersInAnyOrderAndKeepsTheTrials) {
  const std::string a = folder / "a.db ";
  const std::string b = folder / "b.db ";
  tune("--sizes 1e3,2e3 --db " + a);
  tune("--sizes 2e3,1e5 --db " + b, "boost=b128");
  import(a + b);
  const std::string before = *core::read_file(database);
  EXPECT_EQ(import(b + a)["new_trial_count"], 0);
  EXPECT_TRUE(core::read_file(database) == before);

  import(b + "--db " + folder / "other.db");
  import(a + "--db " + folder / "other.db");
  EXPECT_EQ(exported("one.json"), exported("other.json", "--db " + folder / "other.db"));
  EXPECT_EQ(explained("--size 2e3")["config"]["block_size"], 128);
  EXPECT_EQ(tune("--sizes 1e3")["new_trial_count"], 0);
}

TEST_F(Deploying, ImportRefusesABadFileByNameAndChangesNothing) {
  tune("--sizes 1e3");
  const std::string table = exported("good.redux");
  std::string corrupt = table;
  corrupt[corrupt.find("Scripted")] = 'Z';
  corrupt[corrupt.rfind("Scripted")] = 'Z';
  std::string newer = table;
  newer[63] = 3;
  const std::map<std::string, std::pair<std::string, std::string>> files = {
      {"empty.redux", {"", "the file is empty"}},
      {"short.redux", {table.substr(0, table.size() - 1), "the file is damaged or cut short"}},
      {"corrupt.redux", {corrupt, "the table is damaged"}},
      {"newer.redux", {newer, "has format 3"}},
      {"foreign.redux", {std::string(500, 'x'), "not a redux database"}},
      {"short.json", {exported("t.json").substr(0, 400), "not valid JSON"}},
      {"t.csv", {exported("t.csv"), "this form is only written"}},
  };
  const std::string before = *core::read_file(database);
  for (const auto& [name, file] : files) {
    core::replace_file(folder / name, file.first);
    const std::string both = "import " + folder / "good.redux " + folder / name;
    expect_failure(both, 1, name + ": " + file.second);
    expect_failure(both + " --db " + folder / "new.db", 1, name + ": " + file.second);
    expect_failure("verify " + folder / name, 1, name + ": " + file.second);
  }
  EXPECT_TRUE(core::read_file(database) == before);
  EXPECT_FALSE(std::filesystem::exists(folder / "new.db"));
}

TEST_F(Deploying, AnInvalidPinIsRefusedWithItsField) {
  tune("--sizes 1e3");
  const std::vector<std::array<std::string, 3>> edits = {
      {"\"block_size\":256", "\"block_size\":100", "block_size must be a multiple of 32"},
      {"\"block_size\"", "\"blocksize\"", "blocksize is not a tunable"},
      {"\"single\"", "\"fastest\"", "strategy is \"fastest\"; use one of"},
      {"\"unroll\":2", "\"unroll\":8", "elements_per_thread must be a multiple"},
      {"\"f32\"", "\"f33\"", "dtype f33: 'f33' is not one of"},
      {"(repeatable.*)\"single\"", "$1\"atomic\"", "serves only mode fast"},
  };
  for (const auto& [from, to, words] : edits)
    expect_failure("import " + edited(from, to), 1, words);
  EXPECT_EQ(count("wins WHERE pinned"), 0);
}

TEST_F(Deploying, APinOutlastsTuningUntilItIsReplaced) {
  tune("--sizes 1e3");
  exported("unpinned.json");
  const auto block_size = [&] { return explained("--size 1e3")["config"]["block_size"]; };
  const auto pin = [&](const std::string& value) {
    return edited("(repeatable.*\"block_size\":)[0-9]+(,)", "$01" + value + "$2");
  };
  EXPECT_EQ(import(pin("128"))["new_pins"].size(), 1);
  EXPECT_EQ(block_size(), 128);
  const auto retuned = tune("--sizes 1e3 --retime");
  EXPECT_EQ(retuned["pinned"], true);
  EXPECT_GT(retuned["time_us"], retuned["fastest_us"]);
  import(folder / "unpinned.json");
  expect_failure("import " + pin("64"), 1, "has two different pins; --replace");
  EXPECT_EQ(block_size(), 128);

  import(pin("64") + " --replace");
  EXPECT_EQ(block_size(), 64);
  import(edited("\"pinned\":true", "\"pinned\":false") + " --replace");
  EXPECT_EQ(count("wins WHERE pinned"), 0);
}

TEST_F(Deploying, AWinnerOutlastsAFailureElsewhere) {
  const auto config = tune("--sizes 1e3")["config"];
  const std::string sick = folder / "sick.db";
  ASSERT_EQ(run(small_space + ("--sizes 1e3 --db " + sick), "mute=redux_sum").status, 1);
  import(sick);
  ASSERT_EQ(count("trials JOIN wins USING (config_id) WHERE outcome = 'ok'"), 0);
  EXPECT_EQ(tune("--sizes 1e3")["config"], config);
}

TEST_F(Deploying, TuningKeepsTheWinnersOfSegmentsThatDifferOnlyInTheirLengths) {
  const std::string both = small_space + std::string("--segments 100:1e4,100:1e4:equal");
  run_json(both);
  db::Connection(database, db::Access::write, {}).execute("UPDATE wins SET pinned = 1");
  const nlohmann::json again = run_json(both);
  ASSERT_EQ(again["results"].size(), 2);
  for (const auto& result : again["results"]) EXPECT_EQ(result["pinned"], true);
}

TEST_F(Deploying, TuningTellsOfAWinnerFromALaterRelease) {
  tune("--sizes 1e3");
  db::Connection(database, db::Access::write, {})
      .execute(R"(UPDATE configs SET json = replace(json, '}', ',"zeal":1}');
                  UPDATE wins SET pinned = 1 WHERE problem_id = (SELECT min(problem_id) FROM wins))");
  EXPECT_THAT(run(small_space + std::string("--sizes 1e3")).err,
              testing::AllOf(HasSubstr("cannot run the pin, which stays"),
                             HasSubstr("cannot run the stored winner, and replaces it")));
  EXPECT_EQ(count("wins JOIN configs ON id = config_id WHERE json LIKE '%zeal%'"), 1);
}

TEST_F(Deploying, AnImportTellsOfAnUntimedWinnerThatLoses) {
  tune("--sizes 1e3");
  const std::string file =
      edited(R"((repeatable.*"block_size":)[0-9]+(,.*),"measured":\{[^}]*\})", "$0164$2");
  EXPECT_THAT(run("import " + file).err, HasSubstr("Passed over sum f32 at 1e3"));
}

TEST_F(Deploying, EveryOperatorHasTheBuiltInOnesBesideAFile) {
  write_table(database, {{winner_of(f32_sum(1000), {})}, {}});
  const std::string own = " --op-file " REDUX_ROOT "/examples/operators/plain_sum.cu";
  EXPECT_THAT(exported("t.json", "--ops every" + own), HasSubstr(R"("op":"sum")"));
}

TEST_F(Deploying, VerifyTellsOkStaleSlowerAndWrongApart) {
  tune("--sizes 1e5", "boost=mailbox");
  exported("t.redux");
  const std::string verify = "verify --mode repeatable " + folder / "t.redux";
  const auto status = [&](const std::string& script) {
    return run_json(verify, script)["winners"][0]["status"];
  };
  EXPECT_EQ(status("boost=mailbox"), "ok");
  EXPECT_EQ(status("boost=mailbox driver=13020"), "stale");
  EXPECT_EQ(status("name=Sibling"), "stale");
  EXPECT_EQ(status(""), "slower");
  for (const std::string fault : {"drop=mailbox", "crash=mailbox", "mute=multipass"}) {
    const Finished finished = run(verify, fault);
    EXPECT_EQ(finished.status, 1) << fault;
    EXPECT_THAT(finished.out, HasSubstr(fault == "mute=multipass" ? "under capture" : "failed"));
  }
  expect_failure(verify, 1, "has no such winners for the Scripted GPU (sm_80)", "major=8");
  expect_failure(verify, 3, "no usable GPU", "gpus=0");
}

TEST_F(Deploying, TheShippedTablesAreValidAndServeSumsExtremesShapesAndEveryOperatorOfF32) {
  for (const auto& file : std::filesystem::directory_iterator(REDUX_ROOT "/db/shipped")) {
    if (file.path().extension() != ".json") continue;
    EXPECT_TRUE(exported("t.json", "--db " + file.path().string()) == core::read_file(file));
    const std::string model = file.path().stem();
    EXPECT_EQ(run_json("show --shipped --device " + model, "gpus=0")["winners"].size(),
              tuner::read_table(file).winners.size());
  }
  core::Catalog catalog;
  core::add_shipped(catalog);
  ASSERT_EQ(catalog.devices().size(), 2);
  const auto is_of_this_model =
      testing::AnyOf(testing::Le(REDUX_MATCH_LIKE_PROBLEM), REDUX_MATCH_PREDICTED);
  for (const core::Device& device : catalog.devices()) {
    for (const core::Op op :
         {REDUX_OP_SUM, REDUX_OP_MIN, REDUX_OP_MAX, REDUX_OP_ARGMIN, REDUX_OP_ARGMAX}) {
      for (const core::DtypeInfo& dtype : core::dtypes) {
        const core::Lookup lookup(catalog, problem_of(op, dtype.id, 0), device);
        EXPECT_THAT(lookup.choose(3'000'000).match, is_of_this_model) << op << dtype.name;
      }
    }
    for (const core::OpInfo& op : core::ops) {
      const core::Dtype dtype =
          core::takes(op.id, REDUX_DTYPE_F32) ? REDUX_DTYPE_F32 : REDUX_DTYPE_I32;
      const core::Lookup lookup(catalog, problem_of(op.id, dtype, 0), device);
      EXPECT_THAT(lookup.choose(3'000'000).match, is_of_this_model) << op.name;
    }
    for (const core::Shape& shape : {core::axis_shape(3000, 700, 1), core::axis_shape(4, 90, 5000),
                                     core::Shape(core::Layout::segments, 3000, 700'000)}) {
      const core::Lookup lookup(
          catalog, problem_of(REDUX_OP_MAX, REDUX_DTYPE_BF16, 0).at(shape).family(), device);
      EXPECT_NE(lookup.choose(shape).match, REDUX_MATCH_BUILT_IN_RULE) << core::shape_label(shape);
    }
  }
}

}  // namespace
}  // namespace redux::test
