// The commands other than tuning, and bad usage of all of them.
#include "runtime/src/system/files.hpp"
#include "tests/tuner/command_test.hpp"

namespace redux::test {
namespace {

using Commands = CommandTest;

TEST_F(Commands, DevicesListsTheGpus) {
  const auto gpus = run_json("devices", "gpus=2")["gpus"];
  ASSERT_EQ(gpus.size(), 2);
  EXPECT_EQ(gpus[1]["gpu"], 1);
  EXPECT_EQ(gpus[1]["device"]["arch"], 90);
  EXPECT_EQ(gpus[1]["device"]["peak_gbs"], 1024);
  EXPECT_EQ(gpus[1]["warp_size"], 32);
  EXPECT_EQ(gpus[1]["threads_per_block"], 1024);
  EXPECT_THAT(run("devices").out,
              testing::ContainsRegex("0 +Scripted GPU +sm_90 +8 +32 +1024 +2048"));
}

TEST_F(Commands, ShowFiltersTheWinnersWithNoGpu) {
  EXPECT_EQ(run_json("show", "gpus=0")["winners"].size(), 0);
  core::Device other = h100();
  other.name = "RTX 4090\x1b[2J";
  write_table(database, {{winner_of(f32_sum(1000), {}),
                          winner_of(problem_of(REDUX_OP_MAX, REDUX_DTYPE_I32, 7), {}),
                          winner_of(f32_sum(2000), {}, other)},
                         {}});
  EXPECT_EQ(run_json("show", "gpus=0")["winners"].size(), 3);
  EXPECT_EQ(run_json("show --ops max")["winners"][0]["size"], 7);
  EXPECT_EQ(run_json("show --device 4090")["winners"][0]["size"], 2000);
  EXPECT_EQ(run_json("show --device h100 --dtypes f32")["winners"].size(), 1);
  EXPECT_EQ(run_json("show --mode fast")["winners"].size(), 0);
  EXPECT_THAT(run("show").out, testing::HasSubstr("RTX 4090?[2J"));
}

TEST_F(Commands, EachFilterTakesEveryAndSaysSo) {
  tune("--sizes 1e3");
  const std::string every = " --ops every --dtypes every --layouts every --mode every ";
  EXPECT_EQ(run_json("show --device every --input every" + every), run_json("show"));
  EXPECT_EQ(run_json("verify --input every" + every + database)["winners"].size(), 2);
  EXPECT_EQ(run_json("report --device every --input every" + every + "-o " +
                     folder / "r.html")["winner_count"],
            2);
  const std::string to_csv = "export --device every -o " + folder / "w.csv";
  EXPECT_EQ(run_json(to_csv + every)["winner_count"], 2);
  core::replace_file(folder / "calls.csv", "sum,f32,1e3\n");
  EXPECT_EQ(run_json(to_csv + " --mode every --workload " + folder / "calls.csv")["winner_count"],
            2);
  for (const std::string name : {"show", "verify", "report", "export"}) {
    EXPECT_THAT(run(name + " --help").out, testing::HasSubstr("invariant, or every [every]"));
  }
}

TEST_F(Commands, ExplainSaysWhereTheChoiceComesFrom) {
  EXPECT_EQ(explained("--size 1e5", "gpus=0")["match"], "built_in_rule");
  const auto tuned = tune("--sizes 1e5");
  for (const char* script : {"", "gpus=0"}) {
    const auto same = explained("--op sum --dtype f32 --size 1e5", script);
    EXPECT_EQ(same["match"], "same_shape");
    EXPECT_EQ(same["config"], tuned["config"]);
    EXPECT_EQ(same["winner"]["source"], database);
  }
  EXPECT_EQ(explained("--size 3e5 --db " + database)["match"], "nearest_shape");
  EXPECT_EQ(explained("--size 1e5 --op min")["match"], "like_problem");
  EXPECT_EQ(explained("--size 1e5", "name=Sibling")["match"], "same_architecture");
  EXPECT_EQ(explained("--size 1e5 --arch sm_80")["match"], "built_in_rule");
  EXPECT_THAT(run("explain --size 3e5").out,
              testing::HasSubstr("the nearest tuned shape is sum f32 at 1e5"));
}

TEST_F(Commands, ExplainTakesResourcesFromTheTrialElseFromTheGpu) {
  EXPECT_EQ(explained("--size 1e5", "gpus=0")["registers"], nullptr);
  EXPECT_EQ(explained("--size 1e5")["registers"], 32);
  tune("--sizes 1e5");
  db::Connection(database, db::Access::write, std::chrono::seconds(10))
      .execute("UPDATE trials SET registers = 37, shared_bytes = 48, occupancy = 0.75");
  const auto recorded = explained("--size 2e5 --mode fast", "gpus=0");
  EXPECT_EQ(recorded["shared_bytes"], 48);
  EXPECT_EQ(recorded["occupancy"], 0.75);
  EXPECT_THAT(run("explain --size 1e5").out,
              testing::ContainsRegex("registers +37 .*shared memory +48 .*occupancy +75%"));
  EXPECT_EQ(explained("--size 1e5 --op min")["registers"], 32);
}

TEST_F(Commands, SpellAProblemAndItsGpuAlikeInJson) {
  const auto tuned = tune("--sizes 1e3");
  const auto verified = run_json("verify --mode repeatable " + database);
  const auto climbed = run_json("ladder --sizes 1e3");
  const auto shown = run_json("show --mode repeatable")["winners"][0];
  const auto chosen = explained("--size 1e3");

  const nlohmann::json problem = {
      {"op", "sum"},           {"dtype", "f32"}, {"accumulator", "f32"}, {"mode", "repeatable"},
      {"input_state", "cold"}, {"shape", ""},    {"size", 1000}};
  for (const auto& object :
       {tuned, verified["winners"][0], climbed["ladders"][0], shown, chosen, chosen["winner"],
        run_json("--dry-run --dtypes f32 --sizes 1e3")["problems"][0]}) {
    for (const auto& field : problem.items()) EXPECT_EQ(object.at(field.key()), field.value());
  }
  for (const auto& object : {tuned, verified, climbed, run_json("devices")["gpus"][0]}) {
    EXPECT_EQ(object.at("gpu"), 0);
    EXPECT_EQ(object.at("device"), shown["device"]);
  }
}

TEST_F(Commands, ExplainGivesTheSameJsonWithOrWithoutAWorkload) {
  core::replace_file(folder / "calls.csv", "sum,f32,1e3\n");
  EXPECT_EQ(run_json("explain --size 1e3", "gpus=0"),
            run_json("explain --workload " + folder / "calls.csv", "gpus=0"));
}

TEST_F(Commands, CompileFillsTheCacheWithNoGpu) {
  const Finished finished =
      Process("REDUX_CACHE=" + folder / "cache " +
              command("compile --arch sm_80 --json --strategies single,ticket" +
                          std::string(small_space),
                      "gpus=0"))
          .wait();
  EXPECT_EQ(nlohmann::json::parse(finished.out)["kernel_count"], 4);
  const auto entries = std::filesystem::recursive_directory_iterator(folder / "cache");
  EXPECT_EQ(std::count_if(begin(entries), end(entries),
                          [](const auto& entry) { return entry.is_regular_file(); }),
            4);
}

TEST_F(Commands, EachHasExamplesInItsHelp) {
  for (const std::string name :
       {"", "devices", "show", "explain", "compile", "export", "import", "verify", "ladder"}) {
    const Finished finished = run(name + " --help", "gpus=0");
    EXPECT_EQ(finished.status, 0);
    EXPECT_THAT(finished.out, testing::HasSubstr("Examples:\n  redux-tune " + name));
  }
}

TEST_F(Commands, BadUsageGetsOneLineWithOrWithoutAGpu) {
  const std::map<std::string, std::string> messages = {
      {"--sizes 1e9..1e3", "--sizes 1e9..1e3: the range runs backward; did you mean 1e3..1e9?"},
      {"--dtypes f32,f33", "'f33' is not one of f32"},
      {"--dtypes float", "'float' has 32 bits in C, but 64 in Python; write f32 or f64"},
      {"--dtypes all", "--dtypes all: write every"},
      {"show --mode all", "--mode all: write every"},
      {"--mode every", "'every' is not one of repeatable"},
      {"--dtypes f64:f32", "cannot accumulate in f32"},
      {"--ops mode", "'mode' is not one of sum"},
      {"--ops var --mode exact", "var of i32 has no mode exact"},
      {"--mode exact --dtypes f32 --strategies mailbox", "mode exact takes single"},
      {"--ops bit_or --dtypes f32", "takes integers and bool"},
      {"--db w.json", "a database is an SQLite file"},
      {"--device gpu", "--device gpu: not a GPU's number"},
      {"--budget soon", "write it as 60s"},
      {"--block-sizes 100", "100 is not a multiple of 32"},
      {"--unrolls 0", "from 1 to 8"},
      {"--elements-per-thread 3", "no config fits"},
      {"--strategies atomic", "add --mode fast"},
      {"--db ''", "the name is empty"},
      {"--colour", "--colour"},
      {"shwo", "shwo"},
      {"--budget 1s show", "--budget is not a flag of `show`"},
      {"explain", "--size is required"},
      {"explain --size 1 --device V100", "name just one tuned model"},
      {"--shard 0/4", "shards count from 1"},
      {"--shard 5/4", "from 1 to 4"},
      {"--workload w.csv --sizes 5", "excludes"},
      {"export", "--output is required"},
      {"export -o t.txt", "use one of .redux, .cpp, .json, .csv"},
      {"export -o t.json --arch sm_80", "--arch adds kernels"},
      {"import", "FILE is required"},
      {"verify a b", "not expected"},
      {"explain --size 1 --no-compile", "give --arch or --device"},
      {"compile --arch sm_20", "cannot compile for sm_20"},
  };
  for (const auto& [arguments, words] : messages) expect_failure(arguments, 2, words, "gpus=0");
}

TEST_F(Commands, AMissingGpuOrDriverIsNamed) {
  expect_failure("", 3, "no usable GPU", "gpus=0");
  expect_failure("devices", 3, "install 525 or later", "driver=11080");
  expect_failure("--device 3", 3, "--device 3: the last GPU here is 0");
}

TEST_F(Commands, ABadDatabaseIsNamedAndLeftAlone) {
  const std::string notes(3000, 'x');
  core::replace_file(database, notes);
  expect_failure("", 1, database + ": not a redux database");
  expect_failure("show", 1, database + ": not a redux database");
  EXPECT_EQ(core::read_file(database), notes);
  expect_failure("--db " + database + "/under.db", 1, "cannot create its folder");
  expect_failure("show --db " + folder / "missing.db", 1, "no such file");
  expect_failure("explain --size 1 --db " + folder / "", 1, "is a folder");
}

}  // namespace
}  // namespace redux::test
