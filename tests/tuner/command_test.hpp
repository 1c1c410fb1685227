// Runs the real redux-tune over the scripted driver.
#pragma once

#include <nlohmann/json.hpp>

#include "tests/support/process.hpp"
#include "tests/support/samples.hpp"

namespace redux::test {

class CommandTest : public testing::Test {
 protected:
  // A few kernels, which all the tests share through the cache.
  static constexpr const char* small_space =
      " --effort quick --dtypes f32 --unrolls 2 --block-sizes 128,256 ";

  // `script` is described in fake_cuda/script.hpp.
  std::string command(const std::string& arguments, const std::string& script = "") const {
    return "REDUX_DB=" + database + " FAKE_CUDA='" + script + "' " + tuner_path() + " " + arguments;
  }

  Finished run(const std::string& arguments, const std::string& script = "") const {
    return Process(command(arguments, script)).wait();
  }

  nlohmann::json run_json(const std::string& arguments, const std::string& script = "") const {
    const Finished finished = run(arguments + " --json", script);
    EXPECT_EQ(finished.status, 0) << finished.err;
    return nlohmann::json::parse(finished.out);
  }

  // The first result.
  nlohmann::json tune(const std::string& arguments, const std::string& script = "") const {
    return run_json(small_space + arguments, script)["results"][0];
  }

  // The first problem.
  nlohmann::json explained(const std::string& arguments, const std::string& script = "") const {
    return run_json("explain " + arguments, script)["problems"][0];
  }

  std::int64_t count(const std::string& rows) const {
    return db::Connection(database, db::Access::recover, std::chrono::seconds(10))
        .query("SELECT count(*) FROM " + rows)
        .scalar();
  }

  void expect_failure(const std::string& arguments, int status, const std::string& words,
                      const std::string& script = "") const {
    const Finished finished = run(arguments, script);
    EXPECT_EQ(finished.status, status) << arguments;
    EXPECT_THAT(finished.err,
                testing::AllOf(testing::StartsWith("redux-tune: "), testing::HasSubstr(words)));
    EXPECT_EQ(std::ranges::count(finished.err, '\n'), 1) << finished.err;
    EXPECT_EQ(finished.out, "");
  }

  ScratchFolder folder;
  std::string database = folder / "redux.db";
};

}  // namespace redux::test
