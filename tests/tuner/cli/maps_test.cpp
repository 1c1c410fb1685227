// Maps through the tuner, over the scripted driver: from a record to a table that needs no NVRTC.
#include "runtime/src/system/files.hpp"
#include "tests/runtime/api/api_test.hpp"
#include "tests/tuner/command_test.hpp"

namespace redux::test {
namespace {

using testing::HasSubstr;

class MapCommands : public CommandTest {
 protected:
  static constexpr const char* one_kernel = " --effort quick --unrolls 2 --block-sizes 128 ";
  static constexpr const char* text = "sum f32 of -x * fabs(t); x: f32; t: f32 fixed per_run";

  void SetUp() override {
    REDUX_CU(MemAlloc, &memory_, 400 * sizeof(float));
    std::fill_n(static_cast<float*>(core::to_pointer(memory_)), 400, 2.0F);
  }
  void TearDown() override { REDUX_CU(MemFree, memory_); }

  float call(const Library& library) const {
    const auto* x = static_cast<const float*>(core::to_pointer(memory_));
    return host::sum<float>(map("-x * fabs(t)", {{"x", x}, {"t", view(x, {4, 1})}}), rows(4, 100),
                            {}, library)
        .back();
  }

 private:
  CUdeviceptr memory_ = 0;
};

TEST_F(MapCommands, GoFromARecordToATable) {
  const std::string record = folder / "calls.csv";
  const std::string table = folder / "app.redux";
  {
    const ScopedVariable recording("REDUX_RECORD", record);
    call(Library());
  }
  EXPECT_THAT(*core::read_file(record), HasSubstr(fmt::format("\n\"{}\",f32,400,", text)));
  EXPECT_EQ(run_json(one_kernel + ("--workload " + record))["results"][0]["status"], "tuned");
  EXPECT_EQ(count("trials WHERE outcome != 'ok'"), 0);
  EXPECT_EQ(run("export -o " + folder / "winners.json").status, 0);
  EXPECT_EQ(run(fmt::format("export --db {} -o {}", folder / "winners.json", table)).status, 0);
  EXPECT_EQ(run_json("verify " + table)["winners"][0]["status"], "ok");

  const auto explanation =
      explained(fmt::format("--db {} --no-compile --shape 4x100 --map '{}'", table, text));
  EXPECT_EQ(explanation["match"], "same_shape");
  EXPECT_EQ(explanation["map"], text);
  EXPECT_EQ(
      call(Library({table}, {.isolated = true, .no_compile = true, .demand = Demand::same_shape})),
      -400);
}

TEST_F(MapCommands, AreNamedInACommandThatRunsWhenPasted) {
  EXPECT_THAT([&] { call(Library({}, {.isolated = true, .demand = Demand::tuned})); },
              throws_with<Error>(
                  fmt::format("`redux-tune --map '{}' --shapes 'view_rows 4x1x1x100'`", text)));
}

TEST_F(MapCommands, FindAWrongCandidate) {
  const Finished tuned = run(
      one_kernel + std::string("--map 'sum f32 of x * 2; x: f32' --sizes 1e3 --strategies single"),
      "drop=single");
  EXPECT_NE(tuned.status, 0);
  EXPECT_GT(count("trials WHERE outcome = 'wrong'"), 0);
}

TEST_F(MapCommands, TuneAnExactSum) {
  const Finished tuned =
      run(one_kernel + std::string("--map 'sum f32 of x * 2; x: f32' --sizes 1e3 "
                                   "--mode exact --strategies single"));
  EXPECT_EQ(tuned.status, 0) << tuned.err;
  EXPECT_GT(count("trials WHERE outcome = 'ok'"), 0);
}

TEST_F(MapCommands, RefuseBadTextByName) {
  const auto refused = [&](const std::string& map, const std::string& words) {
    expect_failure(fmt::format("--dry-run --map '{}'", map), 2, words);
  };
  refused("a * b", "is neither a result");
  refused("total f32 of a; a: f32", "'total' is not an operator");
  refused("sum f32 of a; a: float", "'float' is not a dtype");
  refused("sum f32 of a; a: f32 wide", "'wide' does not say how a lies");
  refused("sum f16 of a * 2; a: f16", "gives f32, f64, i64, u64 or bool");
  refused("dot f32 of a; a: f32", "dot takes two expressions");
  refused("a: f32", "at least one result");
}

}  // namespace
}  // namespace redux::test
