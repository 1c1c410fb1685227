// `redux-tune report`, up to the file that it writes. report/page_test.py opens that in a browser.
#include "runtime/src/system/files.hpp"
#include "tests/tuner/command_test.hpp"

namespace redux::test {
namespace {

class Report : public CommandTest {
 protected:
  nlohmann::json report(const std::string& arguments = "") const {
    return run_json("report -o " + page + " " + arguments, "gpus=0");
  }

  std::string page = folder / "report.html";
};

TEST_F(Report, TakesEverySourceAndTheFiltersOfShow) {
  tune("--sizes 1e3,1e5");
  const nlohmann::json whole = report();
  EXPECT_EQ(whole["winner_count"], 4);
  EXPECT_EQ(whole["trial_count"], count("trials"));
  EXPECT_EQ(whole["bytes"], std::filesystem::file_size(page));

  // Most of its trials are filed under the stricter mode.
  const nlohmann::json fast = report("--mode fast");
  EXPECT_EQ(fast["winner_count"], 2);
  EXPECT_EQ(fast["trial_count"], whole["trial_count"]);

  for (const std::string& table : {folder / "t.redux", folder / "t.json"}) {
    run_json("export -o " + table);
    EXPECT_EQ(report("--db " + table)["winner_count"], 4);
  }
  const std::string some = "--shipped --device H100 --ops argmax --layouts flat";
  EXPECT_EQ(report(some)["winner_count"], run_json("show " + some)["winners"].size());
}

TEST_F(Report, HasOnlyTheTrialsOfTheWinnersToolchain) {
  tune("--sizes 1e3", "driver=13010");
  const std::int64_t earlier = count("trials");
  tune("--sizes 1e3 --strategies single", "driver=13000");
  EXPECT_EQ(report()["trial_count"], count("trials") - earlier);
}

TEST_F(Report, LeavesOutWhatOnlyAnotherReleaseKnows) {
  tune("--sizes 1e3,1e5");
  db::Connection(database, db::Access::write, std::chrono::seconds(10))
      .execute("UPDATE problems SET op = 'median' WHERE size = 1000");
  EXPECT_THAT(run("report -o " + page).err, testing::HasSubstr("this release cannot read"));
  EXPECT_EQ(report()["winner_count"], 2);
}

TEST_F(Report, SaysWhenThereIsNothingToShowAndKeepsTheOldPage) {
  core::replace_file(page, "old");
  expect_failure("report -o " + page, 1, "has no winners or trials");
  EXPECT_FALSE(std::filesystem::exists(database));
  expect_failure("report -o " + page + " --db " + folder / "missing.db", 1, "missing.db");
  tune("--sizes 1e3");
  expect_failure("report --ops max -o " + page, 1, "has no such winners or trials");
  EXPECT_EQ(core::read_file(page), "old");
}

TEST_F(Report, NeverReplacesTheDatabase) {
  tune("--sizes 1e3");
  const std::optional<std::string> before = core::read_file(database);
  std::filesystem::create_symlink(database, page);
  expect_failure("report -o " + page, 2, "would overwrite the input");
  expect_failure("report -o " + database, 2, "end its name with .html");
  expect_failure("report -o " + folder / "no/folder.html", 1, "cannot write");
  EXPECT_EQ(core::read_file(database), before);
}

}  // namespace
}  // namespace redux::test
