// Lists, segments of rows and keys, from a record of their calls to a table that serves them.
#include <redux/redux.hpp>

#include "runtime/src/cuda/driver.hpp"
#include "tests/tuner/command_test.hpp"

namespace redux::test {
namespace {

class RaggedCommands : public CommandTest {
 protected:
  void SetUp() override {
    REDUX_CU(MemAlloc, &memory_, 1000 * sizeof(float));
    std::fill_n(floats(), 1000, 0.0F);
    std::fill_n(floats(), 400, 2.0F);
  }
  void TearDown() override { REDUX_CU(MemFree, memory_); }

  // The sum of the first results of a call of each kind.
  double call_each(const Library& library) const {
    const float* x = floats();
    const auto* zeros = reinterpret_cast<const int*>(x + 400);
    const ArrayList arrays = list({{x, 100}, {x, 300}});
    host::reduce_by_key(Op::sum, zeros, x, 100, nullptr, floats() + 900, {}, library);
    return x[900] + host::sum(arrays, joined(), {}, library) +
           host::sum(arrays, each(), {}, library)[0] +
           host::sum(x, of_rows(segments_by_index(zeros, 3, 50), 8), {}, library)[0];
  }

 private:
  float* floats() const { return static_cast<float*>(core::to_pointer(memory_)); }

  CUdeviceptr memory_ = 0;
};

TEST_F(RaggedCommands, GoFromARecordToATable) {
  const std::string record = folder / "calls.csv";
  const std::string table = folder / "app.redux";
  {
    const ScopedVariable recording("REDUX_RECORD", record);
    call_each(Library());
  }
  const auto results =
      run_json("--effort quick --unrolls 2 --block-sizes 256 --workload " + record)["results"];
  std::set<std::string> tuned;
  for (const auto& result : results) {
    if (result["status"] == "tuned") tuned.insert(result["shape"].get<std::string>());
  }
  EXPECT_THAT(tuned, testing::ElementsAre("each 2:400:uniform", "keys 100:100:uniform",
                                          "list 2:400:uniform", "row_segments 3:50x8:uniform"));
  EXPECT_EQ(count("trials WHERE outcome != 'ok'"), 0);
  EXPECT_GE(run_json("report -o " + folder / "report.html")["winner_count"], 4);
  EXPECT_EQ(run("export -o " + table).status, 0);
  for (const auto& winner : run_json("verify " + table)["winners"])
    EXPECT_EQ(winner["status"], "ok");
  EXPECT_EQ(explained(fmt::format("--db {} --no-compile --segments 3:50x8", table))["match"],
            "same_shape");
  EXPECT_EQ(call_each(Library(
                {table}, {.isolated = true, .no_compile = true, .demand = Demand::same_shape})),
            1300);
}

TEST_F(RaggedCommands, FindAWrongCandidateForKeys) {
  run(small_space + std::string("--shapes 'keys 10:1000'"), "drop=keys_b128");
  EXPECT_GT(count("trials WHERE outcome = 'wrong'"), 0);
  EXPECT_GT(count("trials WHERE outcome = 'ok'"), 0);
}

TEST_F(RaggedCommands, RefuseABadShapeByName) {
  const auto refused = [&](const std::string& shape, const std::string& words) {
    expect_failure(fmt::format("--dry-run --shapes '{}'", shape), 2, words);
  };
  refused("keys 11:10", "10 keys cannot have 11 runs");
  refused("row_segments 10:100", "has no width");
  refused("list 1e8:1e9", "10,000,000 arrays");
  refused("each 10", "is not COUNT:TOTAL");
  refused("segments 10:1e12x1e12", "beyond any GPU");
}

}  // namespace
}  // namespace redux::test
