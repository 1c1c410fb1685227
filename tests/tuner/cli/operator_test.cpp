// The user's own operator, from tuning to a table. The scripted driver plays it as a sum.
#include <redux/redux.hpp>

#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/system/files.hpp"
#include "tests/tuner/command_test.hpp"

namespace redux::test {
namespace {

using testing::HasSubstr;

class OwnOperator : public CommandTest {
 protected:
  // The example, with one piece of its text replaced.
  std::string example_with(const std::string& from, const std::string& to) const {
    std::string text = source;
    core::replace_file(folder / "mine.cu", text.replace(text.find(from), from.size(), to));
    return small_space + std::string("--sizes 1e3 --op-file ") + folder / "mine.cu";
  }

  const std::string file = REDUX_ROOT "/examples/operators/plain_sum.cu";
  const std::string source = core::read_file(file).value();
};

TEST_F(OwnOperator, TravelsThroughJsonAndATableToALibraryWithNoCompiler) {
  const std::string name = tune("--sizes 1e3 --op-file " + file)["op"];
  run_json("export -o " + folder / "w.json");
  run_json("export --db " + folder / "w.json -o " + folder / "t.redux");
  EXPECT_EQ(run_json("verify " + folder / "t.redux")["winners"][0]["op"], name);

  const Library library({folder / "t.redux"}, {.isolated = true, .no_compile = true});
  std::string from_windows = "\xef\xbb\xbf";
  for (const char c : source + "\n") from_windows += c == '\n' ? "\r\n" : std::string(1, c);
  EXPECT_EQ(library.plan({define_operator(from_windows), Dtype::f32, 1000}).choice().match,
            Match::same_shape);
  EXPECT_NO_THROW(library.plan({define_operator(source), Dtype::f32, 1'000'000'000}));
  const Op edited = define_operator(source + "// edited", "edited.cu");
  EXPECT_THAT(
      [&] {
        library.plan({edited, Dtype::f32, 1000});
      },
      throws_with<Error>("redux-tune export --op-file "));
}

TEST_F(OwnOperator, GetsCompileErrorsAtItsOwnLine) {
  const Finished typo = run(example_with("return a + b;", "return a + c;"));
  EXPECT_EQ(typo.status, 2);
  EXPECT_THAT(typo.err, HasSubstr("mine.cu(9): error: identifier \"c\" is undefined\n"));
  EXPECT_THAT(run(example_with("Element = float", "Element = int")).err,
              HasSubstr("Element is not the input's dtype"));
  expect_failure(example_with("struct Operator", "struct Mine"), 2, "no struct named Operator");
  EXPECT_FALSE(std::filesystem::exists(database));

  const Op broken = define_operator("struct Operator {\n  oops;\n};", "broken.cu");
  EXPECT_THAT([&] { Plan({broken, Dtype::f32, 1000}); }, throws_with<Error>("broken.cu(2): error"));
}

TEST_F(OwnOperator, SharesNoNameWithTheKernelsButThosePromised) {
  const auto with = [&](const std::string& member) {
    return run(example_with("  static float identity", member + "\n  static float identity"));
  };
  EXPECT_EQ(with("struct Wide; static uint8_t reduce_warp(f32) { return 0; }").status, 0);
  EXPECT_THAT(with("using Mine = Place;").err, HasSubstr("\"Place\" is undefined"));
  EXPECT_THAT(with("static i64 index() { return 0; }").err, HasSubstr("index must be a static"));
}

TEST_F(OwnOperator, MustBeAssociativeAndCommutativeAndMatchItsSequentialFold) {
  const std::string arguments = example_with("// The", "// A");
  expect_failure(arguments, 2, "mine.cu: the operator is not associative", "unlawful=1");
  expect_failure(arguments, 2, "mine.cu: the operator is not commutative", "unlawful=2");
  EXPECT_EQ(count("trials"), 0);
  EXPECT_THAT(run(arguments, "drop=single_b256").err, HasSubstr("rejected single b256"));
}

TEST_F(OwnOperator, WithAStructAccumulatorCompilesUnderEveryStrategy) {
  const core::Op op = core::define_operator(
      {"margin.cu", core::read_file(REDUX_ROOT "/examples/operators/margin.cu").value()});
  for (const core::StrategyInfo& strategy : core::strategies()) {
    const core::Dtype dtype =
        std::array{REDUX_DTYPE_F32, REDUX_DTYPE_F64, REDUX_DTYPE_F16}.at(int(strategy.id) % 3);
    if (strategy.own_mode == REDUX_MODE_EXACT) continue;
    EXPECT_NO_THROW(core::compile_kernel(served_by(strategy, op, dtype).back(),
                                         config_of(strategy.id, 128), 90));
  }
}

}  // namespace
}  // namespace redux::test
