// The first release's files, whose cubins are never launched: their kernels are compiled again.
#include <set>

#include "db/forms/source.hpp"
#include "templates/core/arguments.cuh"
#include "tests/release/format_1.hpp"
#include "tests/tuner/stand_in_test.hpp"

namespace redux::test {
namespace {

using testing::HasSubstr;

class Format1Upgrade : public StandInTest {
 protected:
  // Under a name that needs quoting.
  std::string copy_of(const std::string& name) const {
    std::string copy = folder / ("my " + name);
    core::replace_file(copy, core::read_file(format_1::file(name)).value());
    return copy;
  }

  static db::Contents stored_in(const std::string& file) {
    return db::Database(file, db::Access::read).contents();
  }

  static bool is_all_new(const db::Table& table) {
    return !table.cubins.empty() && std::ranges::all_of(table.cubins, [](const db::Cubin& cubin) {
      return cubin.abi == kernel::abi_version && cubin.image.at(4) == ' ';  // the stand-in's
    });
  }

  // The scripted GPU is not the files' model, so it borrows their winners as an H200 would.
  void expect_each_winner_runs(const Table& source, bool no_compile) const {
    const Library library({source}, {.isolated = true, .no_compile = no_compile});
    std::multiset<std::string> chosen;
    std::multiset<std::string> stored;
    for (const Problem& problem : format_1::problems())
      chosen.insert(library.plan(problem).choice().config);
    for (const db::Winner& winner : original.winners) stored.insert(winner.config);
    EXPECT_EQ(chosen, stored);
  }

  static std::string refusal_of(const Table& source, const Problem& problem) {
    return error_of(
        [&] { Library({source}, {.isolated = true, .no_compile = true}).plan(problem); });
  }

  const std::string table = copy_of("app.redux");
  const std::string image = core::read_file(table).value();
  const db::Table original = stored_in(table).table;
  const Problem flat_sum{Op::sum, Dtype::f32, format_1::size};
};

TEST_F(Format1Upgrade, TheLibraryCompilesEachWinnerAgain) {
  in_new_process([&] {
    expect_each_winner_runs(table, /*no_compile=*/false);
    expect_each_winner_runs(copy_of("tuned.db"), /*no_compile=*/false);
    EXPECT_TRUE(std::filesystem::exists(folder / "cache"));
  });
}

TEST_F(Format1Upgrade, WithNoNvrtcNoOldCubinIsLaunched) {
  in_new_process([&] {
    const ScopedVariable absent("REDUX_NVRTC", folder / "absent.so");
    for (const Problem& problem : format_1::problems()) {
      EXPECT_THAT(error_of([&] { Library({table}).plan(problem); }),
                  HasSubstr("`redux-tune refresh '" + table + "'`"));
    }
  });
}

TEST_F(Format1Upgrade, TheErrorsCommandRefreshesATableOrDatabaseWithNoGpuAndLosesNothing) {
  in_new_process([&] {
    for (const std::string& file : {table, copy_of("tuned.db")}) {
      const db::Contents before = stored_in(file);
      const Finished pasted = paste(refusal_of(file, flat_sum), "gpus=0");
      ASSERT_EQ(pasted.status, 0) << pasted.err;
      expect_each_winner_runs(file, /*no_compile=*/true);

      const db::Contents after = stored_in(file);
      EXPECT_TRUE(after.table.winners == before.table.winners);
      EXPECT_TRUE(after.table.operators == before.table.operators);
      EXPECT_TRUE(after.ladders == before.ladders);
      EXPECT_TRUE(std::ranges::equal(after.trials, before.trials, {}, &db::TrialGroup::trials,
                                     &db::TrialGroup::trials));
      EXPECT_EQ(db::Database(file, db::Access::read).is_sealed(), file == table);
    }
    EXPECT_TRUE(is_all_new(stored_in(table).table));
  });
}

TEST_F(Format1Upgrade, ASourceFileIsRefreshedTooEvenWithOtherLineEnds) {
  in_new_process([&] {
    const std::string file = folder / "my table.cpp";
    std::string text;
    for (const char c : db::table_source(image)) text += c == '\n' ? "\r\n    " : std::string(1, c);
    core::replace_file(file, text);
    const std::string error =
        refusal_of(Table::in_memory(image.data(), image.size(), file), flat_sum);
    EXPECT_THAT(error, HasSubstr("then build the program again"));
    ASSERT_EQ(paste(error, "gpus=0").status, 0);
    const std::string fresh = db::image_in_source(*core::read_file(file)).value();
    expect_each_winner_runs(Table::in_memory(fresh.data(), fresh.size()), /*no_compile=*/true);

    EXPECT_THAT(refusal_of(Table::in_memory(image.data(), image.size()), flat_sum),
                HasSubstr("where FILE is the file that it came from"));
  });
}

TEST_F(Format1Upgrade, ARefreshKeepsTheUntunedArchitecturesAndProblems) {
  db::Table wider = original;
  db::Cubin& added = wider.cubins.emplace_back(original.cubins.front());
  added.kernel = "redux_max_i32_i32_single_b256";
  added.arch = 80;
  core::replace_file(table, db::table_image(wider));
  const std::string explain =
      "explain --op max --dtype i32 --size 1e9 --arch sm_80 --no-compile --db '" + table + "'";
  const Finished hole = run(explain, "gpus=0");
  EXPECT_THAT(hole.out, HasSubstr("run: redux-tune refresh"));
  EXPECT_EQ(paste(hole.out, "gpus=0").status, 0);
  EXPECT_EQ(run(explain, "gpus=0").status, 0);
}

TEST_F(Format1Upgrade, ARefreshThatCannotCompileLeavesTheFile) {
  expect_failure("refresh '" + table + "'", 1, "must be compiled again", "breaks=argmax");
  EXPECT_TRUE(core::read_file(table) == image);
  expect_failure("refresh " + format_1::file("winners.json"), 2, "holds no kernels");
}

TEST_F(Format1Upgrade, ARefreshSaysWhenTheTableComesToNeedANewerDriver) {
  const std::string refresh = "refresh '" + table + "'";
  run_json(refresh);
  const db::Table fresh = stored_in(table).table;
  db::Table old = fresh;
  for (db::Cubin& cubin : old.cubins) cubin.abi = 1;
  core::replace_file(table, db::table_image(old));
  std::string notice;
  {
    const ScopedVariable newer("REDUX_NVRTC", install_nvrtc("13.0"));
    notice = run(refresh).err;
  }
  EXPECT_THAT(notice, HasSubstr("were from CUDA 12"));
  EXPECT_EQ(paste(notice).status, 0);
  EXPECT_TRUE(stored_in(table).table.cubins == fresh.cubins);
}

TEST_F(Format1Upgrade, NoExportHoldsAnOldCubin) {
  core::replace_file(folder / "old.cpp", db::table_source(image));
  run_json("import '" + table + "'");
  for (const std::string& source : {table, folder / "old.cpp", database}) {
    run_json("export --db '" + source + "' -o " + folder / "new.redux", "gpus=0");
    const db::Table exported = stored_in(folder / "new.redux").table;
    EXPECT_TRUE(is_all_new(exported)) << source;
    EXPECT_TRUE(exported.winners == original.winners) << source;
  }
}

TEST_F(Format1Upgrade, VerifyPassesATableOnlyOnceItIsRefreshed) {
  const std::string verify = "verify --ops argmax '" + table + "'";
  const Finished old = run(verify);
  EXPECT_EQ(old.status, 1);
  EXPECT_THAT(old.out, HasSubstr("2 stale"));
  EXPECT_EQ(paste(old.err).status, 0);
  EXPECT_EQ(run(verify).status, 0);
}

TEST_F(Format1Upgrade, EachWinnerIsOfTheSameShapeAndHasItsKernelOnItsOwnModel) {
  const std::string calls = folder / "calls.csv";
  run_json("export --db '" + table + "' -o " + calls);
  run_json("refresh '" + table + "'");
  const nlohmann::json problems =
      run_json("explain --isolated --no-compile --demand same_shape --db '" + table +
                   "' --workload " + calls,
               "gpus=0")["problems"];
  EXPECT_EQ(problems.size(), original.winners.size());
  for (const auto& problem : problems) EXPECT_EQ(problem["kernel"], "stored");
}

}  // namespace
}  // namespace redux::test
