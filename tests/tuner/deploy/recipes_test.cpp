// The commands that errors print and that the manual gives, run as a user would run them.
#include <csignal>
#include <redux/redux.hpp>
#include <thread>

#include "tests/tuner/stand_in_test.hpp"

namespace redux::test {
namespace {

using testing::HasSubstr;

class PrintedCommand : public StandInTest {
 protected:
  // The commands that explain prints for the operator must remove each hole.
  void expect_holes_are_filled(const std::string& name, const std::string& arguments) const {
    const std::string explain = "explain --size 1e3 " + arguments;
    const Finished compiled = paste(run(explain + " --no-compile --arch sm_80").out);
    EXPECT_EQ(compiled.status, 0) << compiled.err;
    EXPECT_EQ(
        run(explain + " --no-compile --arch sm_80 --db " + folder / (name + "-f32.redux")).status,
        0);
    const Finished tuned = paste(run(explain + " --demand same_shape").out);
    EXPECT_EQ(tuned.status, 0) << tuned.err;
    EXPECT_EQ(run(explain + " --demand same_shape").status, 0);
  }

  // And so must the one that the library gives.
  void expect_library_is_served(const Op op) const {
    const Problem problem{op, Dtype::f32, 1000};
    const std::string error = error_of([&] { Library({}, {.no_compile = true}).plan(problem); });
    const Finished pasted = paste(error);
    ASSERT_EQ(pasted.status, 0) << error << "\n" << pasted.err;
    const std::string table = folder / error.substr(error.find("-o user_") + 3, 31);
    EXPECT_NO_THROW(Library({table}, {.no_compile = true}).plan(problem));
  }

  const std::string file = REDUX_ROOT "/examples/operators/plain_sum.cu";
  const std::string source = core::read_file(file).value();
};

TEST_F(PrintedCommand, QuotesAnOperatorsFile) {
  std::filesystem::create_directory(folder / "my ops");
  core::replace_file(folder / "my ops/Bo's $sum.cu", source);
  const std::string flag = "--op-file \"" + folder / "my ops/Bo's \\$sum.cu\"";
  expect_holes_are_filled(explained("--size 1 " + flag)["op"], flag);
}

TEST_F(PrintedCommand, HasTheSourceOfAnOperatorThatCameFromATable) {
  const std::string name = tune("--sizes 1e5 --op-file " + file)["op"];
  run_json("export -o " + folder / "t.redux");
  std::filesystem::remove(database);
  const ScopedVariable tables("REDUX_TABLES", folder / "t.redux");
  expect_holes_are_filled(name, "--op " + name);
}

TEST_F(PrintedCommand, HasTheSourceOfAnOperatorThatCameFromAString) {
  in_new_process([&] {
    expect_library_is_served(define_operator(source));
    expect_library_is_served(define_operator(source + "// unlike the file of its name", file));
  });
}

TEST_F(PrintedCommand, HasThatSourceEvenWhereNothingCanBeWritten) {
  const ScopedVariable no_cache("REDUX_CACHE", "/proc/none");
  in_new_process(
      [&] { expect_library_is_served(define_operator(source + "//\t`it's` 100%s \\n1")); });
}

TEST_F(PrintedCommand, QuotesADatabaseOrJson) {
  const std::string flag = " --db '" + folder / "my winners.db'";
  tune("--sizes 1e3" + flag);
  const std::string chart = run("ladder --sizes 1e3" + flag).out;
  EXPECT_EQ(paste("run: " + chart.substr(chart.rfind("redux-tune"))).status, 0);
  for (const std::string& failing : {"verify --ops max '" + folder / "my winners.db'",
                                     "report --ops max -o " + folder / "r.html" + flag}) {
    EXPECT_THAT(paste(run(failing).err).out, HasSubstr("single")) << failing;
  }
  run_json("export -o '" + folder / "my winners.json'" + flag);
  EXPECT_EQ(paste(error_of([&] { Library{folder / "my winners.json"}; })).status, 0);
  EXPECT_NO_THROW(Library{folder / "my winners.redux"});
}

class Recipe : public StandInTest {
 protected:
  void SetUp() override {
    core::replace_file(calls,
                       "op,dtype,size,mode,shape\nsum,f32,1e3\nmax,i32,1e3\n"
                       "sum,f16,1e3,exact\nargmax,f32,,,40x100\n");
  }

  void expect_every_call_is_served(const std::string& filter = "") const {
    run_json("export -o " + folder / "app.redux " + filter, "gpus=0");
    const Finished explained =
        run("explain --isolated --no-compile --db " + folder / "app.redux --workload " + calls);
    EXPECT_EQ(explained.status, 0) << explained.out;
  }

  const std::string calls = folder / "calls.csv";
};

TEST_F(Recipe, ServesTheProblemsThatTheBudgetLeftUntuned) {
  run_json("--effort quick --dtypes f32 --sizes 1e3");
  const auto results = run_json("--effort quick --budget 2s --timeout 1h --workload " + calls,
                                "hang=redux")["results"];
  ASSERT_EQ(std::ranges::count(results, "tuned", [](const auto& one) { return one["status"]; }), 1);
  expect_every_call_is_served();
  expect_every_call_is_served("--device Scripted");

  // So does the database that a shard's is merged into.
  const std::string shard = std::exchange(database, folder / "merged.db");
  run_json("import " + shard);
  expect_every_call_is_served();
}

TEST_F(Recipe, ServesTheProblemsThatDidNotFitOrWereInterrupted) {
  run("--ops max --dtypes i32 --sizes 1e12");
  core::replace_file(folder / "rest.csv",
                     "op,dtype,size,mode,shape\nsum,f32,1e3\n"
                     "sum,f16,1e3,exact\nargmax,f32,,,40x100\n");
  std::filesystem::remove_all(folder / "cache");
  Process tuner(command("--timeout 1h --workload " + folder / "rest.csv", "hang=redux"));
  while (!std::filesystem::exists(folder / "cache"))
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  kill(tuner.id(), SIGTERM);
  ASSERT_EQ(tuner.wait().status, 130);
  expect_every_call_is_served();
}

TEST_F(Recipe, NeverWritesOverAnInput) {
  tune("--sizes 1e3");
  const std::string before = *core::read_file(calls);
  std::filesystem::create_symlink(calls, folder / "link.csv");
  for (const std::string& output : {calls, folder / "link.csv"})
    expect_failure("export --workload " + calls + " -o " + output, 2, "would overwrite the input");
  EXPECT_EQ(core::read_file(calls), before);

  for (const auto& [program, own] :
       {std::pair("export", folder / "own.cpp"), {"report", folder / "own.html"}}) {
    std::filesystem::copy_file(REDUX_ROOT "/examples/operators/plain_sum.cu", own);
    expect_failure(fmt::format("{0} --ops every --op-file {1} -o {1}", program, own), 2,
                   "would overwrite the input");
  }
}

}  // namespace
}  // namespace redux::test
