// Rows, columns and segments in the tuner: as they are typed, tuned, stored and exported.
#include "tuner/parse/shapes.hpp"

#include "runtime/src/system/files.hpp"
#include "tests/tuner/command_test.hpp"
#include "tuner/parse/workload.hpp"
#include "tuner/verify/offsets.hpp"

namespace redux::test {
namespace {

using core::Layout;
using core::Lengths;
using testing::HasSubstr;

std::string shape_in(std::string_view text, std::string_view axes = "") {
  return core::shape_label(
      tuner::parse_shape(text, axes.empty() ? std::vector<int>() : tuner::parse_axes(axes)));
}

TEST(ShapeText, IsReadAlongAnyAxis) {
  EXPECT_EQ(shape_in("4096x1024"), "rows 4096x1024");
  EXPECT_EQ(shape_in(" 4Ki X 2^10 ", "0"), "columns 4096x1024");
  EXPECT_EQ(shape_in("8\u00d7128\u00d7768"), "rows 1024x768");
  EXPECT_EQ(shape_in("2x3x5x7", "-3"), "columns 2x3x35");
  EXPECT_EQ(shape_in("(4096, 1024)", "0.00E+00"), "columns 4096x1024");
  EXPECT_EQ(shape_in("[8,128,768]", "\u22122"), "columns 8x128x768");
  EXPECT_EQ(shape_in("(100,)"), "100");
  EXPECT_EQ(shape_in("1e6", "0"), "1e6");
  EXPECT_EQ(shape_in("Columns 100x1"), "columns 100x1");
  EXPECT_EQ(shape_in("segments 1k:1e6:Power-Law"), "segments 1000:1000000:power_law");
  EXPECT_EQ(shape_in("segments 10:5"), "segments 10:5:uniform");
}

TEST(ShapeText, IsReadAlongSeveralAxes) {
  for (const char* axes : {"0,2,3", "(0, 2, 3)", "[3,0,2]", "0 -1 -2"}) {
    EXPECT_EQ(shape_in("32x256x56x56", axes), "view_rows 1x32x256x3136") << axes;
  }
  EXPECT_EQ(shape_in("32x56x56x256", "0,1,2"), "columns 100352x256");
  EXPECT_EQ(shape_in("8x5x7x16", "0,2"), "view_columns 5x56x16");
  EXPECT_EQ(shape_in("4x5", "0,1"), "20");
  for (const char* label :
       {"view_rows 2x3x5x7:spaced", "view_columns 9x4", "view_segments 3:9:equal"}) {
    EXPECT_EQ(shape_in(label), label);
  }
  EXPECT_THAT([] { shape_in("4x5x6", "0,-3"); }, throws_with("axis -3 is named twice"));
  EXPECT_THAT([] { shape_in("4x5x6", "0,3"); }, throws_with("has no axis 3"));
  EXPECT_THAT([] { shape_in("view_rows 4x5"); }, throws_with("is not a view's label"));
  EXPECT_EQ(tuner::parse_axes_cell("1,0"), std::vector{1});
  EXPECT_EQ(tuner::parse_axes_cell("(1,0)"), (std::vector{1, 0}));
  EXPECT_EQ(tuner::parse_axes_cell("0,2"), (std::vector{0, 2}));
}

TEST(ShapeText, IsRefusedByItsCause) {
  for (const char* text : {"4096x", "4,096x1,024", "(4,096, 1,024)", "1000:100000", "all"}) {
    EXPECT_THAT([&] { shape_in(text); }, throws_with("is not a shape; write it as 4096x1024"));
  }
  EXPECT_THAT([] { tuner::parse_axes("0.5"); }, throws_with("is not an axis"));
  EXPECT_THAT([] { shape_in("4x0"); }, throws_with("too small"));
  EXPECT_THAT([] { shape_in("4x4", "2"); }, throws_with("has no axis 2; use -2 to 1"));
  EXPECT_THAT([] { shape_in("2^40x2^40x4"); }, throws_with("beyond any GPU"));
  EXPECT_THAT([] { shape_in("rows 4x4", "0"); }, throws_with("axis 0 is not that of rows"));
  EXPECT_THAT([] { shape_in("segments 10"); }, throws_with("is not COUNT:TOTAL"));
  EXPECT_THAT([] { shape_in("segments 1:2:zipf"); }, throws_with("not one of uniform, equal"));
}

TEST(ShapeText, StandsInAWorkload) {
  const auto problems = [](const char* text) {
    return tuner::parse_workload(text, REDUX_MODE_REPEATABLE, REDUX_INPUT_COLD).problems;
  };
  const std::vector wanted = {f32_sum(0).at(core::axis_shape(32, 768, 1)),
                              f32_sum(0).at(core::axis_shape(1, 32, 768))};
  EXPECT_EQ(problems("op;dtype;Shape;Axis\nsum;f32;32x768;\nsum;f32;32 x 768;0\n"), wanted);
  EXPECT_EQ(problems("op,dtype,size,shape\nsum,f32,24576,rows 32x768\nsum,f32,,columns 32x768\n"),
            wanted);
  EXPECT_EQ(problems("op,dtype,segments\nsum,f32,10:500\n"),
            std::vector{f32_sum(0).at({Layout::segments, 10, 500})});
  EXPECT_THAT([&] { problems("op,dtype,size,shape\nsum,f32,100,4x4\n"); },
              throws_with("line 2: the shape has 16 elements"));
  EXPECT_THAT([&] { problems("op,dtype,size,axis\nsum,f32,100,0\n"); },
              throws_with("the shape is missing"));
}

TEST(TunedOffsets, CoverTheInputWithTheLengthsThatAreNamed) {
  constexpr std::uint64_t count = 100'000;
  constexpr std::uint64_t total = 6'400'000;
  const auto longest = [&](Lengths lengths) {
    const tuner::Offsets offsets({Layout::segments, count, total, 1, lengths});
    EXPECT_EQ(offsets[0], 0);
    EXPECT_EQ(offsets[count], total);
    std::uint64_t most = 0;  // a step backward would wrap, and show here
    for (std::uint64_t i = 0; i < count; ++i) most = std::max(most, offsets[i + 1] - offsets[i]);
    return double(most);
  };
  EXPECT_EQ(longest(Lengths::equal), 64);
  EXPECT_NEAR(longest(Lengths::uniform), 128, 2);
  EXPECT_THAT(longest(Lengths::power_law),
              testing::AllOf(testing::Gt(1e4), testing::Lt(total / 2)));
  EXPECT_NEAR(longest(Lengths::one_huge), total - 1.5 * count, 2000);
}

class TuningShapes : public CommandTest {
 protected:
  static constexpr const char* shapes =
      "--shapes '50x3,9x500,columns 40x16' --segments 30:900:power_law ";
};

TEST_F(TuningShapes, StoresAWinnerThatTheOtherCommandsFind) {
  const nlohmann::json results = run_json(std::string(small_space) + shapes)["results"];
  ASSERT_EQ(results.size(), 4);
  const std::array strategies = {"short_rows", "rows", "columns", "segments"};
  for (std::size_t i = 0; i < 4; ++i) EXPECT_EQ(results[i]["config"]["strategy"], strategies.at(i));
  EXPECT_EQ(results[3]["shape"], "segments 30:900:power_law");
  EXPECT_EQ(tune(shapes)["new_trial_count"], 0);

  EXPECT_EQ(explained("--shape 40x16 --axis 0")["match"], "same_shape");
  EXPECT_EQ(explained("--segments 31:900")["winner"]["shape"], results[3]["shape"]);
  EXPECT_EQ(run_json("show --layouts rows --mode repeatable")["winners"].size(), 2);
  EXPECT_EQ(run("verify " + database).status, 0);
}

TEST_F(TuningShapes, ExportsThemWithEveryKernelAndImportsThemBack) {
  tune(shapes);
  for (const char* file : {"a.json", "a.csv"}) run_json("export -o " + folder / file);
  run_json("import " + folder / "a.json --db " + folder / "b.db");
  run_json("export --db " + folder / "b.db -o " + folder / "b.json");
  EXPECT_EQ(core::read_file(folder / "a.json"), core::read_file(folder / "b.json"));
  EXPECT_EQ(run_json("--dry-run --workload " + folder / "a.csv")["problems"].size(), 4);

  const std::string explain = "explain --no-compile --isolated --arch sm_80 --shape 1e6x7 --db ";
  const Finished hole = run(explain + database);
  const std::string advice = "export --ops sum --dtypes f32 --layouts rows --arch sm_80 -o ";
  EXPECT_THAT(hole.out, HasSubstr(advice));
  std::filesystem::remove(database);
  run_json(advice + folder / "rows.redux");
  EXPECT_EQ(run(explain + folder / "rows.redux").status, 0);
}

TEST_F(TuningShapes, TakesViewsThroughEveryCommand) {
  const std::string view = " --shape 6x5x40 --axis 0,2";
  EXPECT_EQ(tune(view)["shape"], "view_rows 1x6x5x40");
  EXPECT_EQ(explained(view)["match"], "same_shape");
  EXPECT_EQ(explained("--shape 7x5x40 --axis 0,2")["match"], "nearest_shape");
  EXPECT_EQ(run_json("show --layouts view_rows --mode repeatable")["winners"].size(), 1);
  EXPECT_EQ(run("report -o " + folder / "page.html").status, 0);
  EXPECT_THAT(core::read_file(folder / "page.html").value(), HasSubstr("view_rows 1x6x5x40"));
  for (const char* file : {"a.redux", "a.csv"}) run_json("export -o " + folder / file);
  EXPECT_EQ(run("verify " + folder / "a.redux").status, 0);
  EXPECT_EQ(run("explain --no-compile --isolated --db " + folder / "a.redux" + view).status, 0);
  EXPECT_EQ(run_json("--dry-run --workload " + folder / "a.csv")["problems"][0]["shape"],
            "view_rows 1x6x5x40");
  EXPECT_THAT(run(small_space + view + " --retime", "drop=_b256_").err,
              HasSubstr("wrote no result at result 4 for view_rows 1x6x5x40"));
}

TEST_F(TuningShapes, RejectsACandidateThatWritesTooFewResultsOrTooMany) {
  const std::string arguments = std::string(small_space) + "--shapes 9x500 --retime";
  EXPECT_THAT(run(arguments, "drop=_b256_").err,
              HasSubstr("wrote no result at result 8 for rows 9x500"));
  EXPECT_THAT(run(arguments, "overrun=_b256_").err, HasSubstr("wrote past its last result"));
  EXPECT_EQ(explained("--shape 9x500")["config"]["block_size"], 128);
}

TEST_F(TuningShapes, SaysWhereElementsPerThreadDoesNothing) {
  const auto with = [](const std::string& arguments) {
    return "--dry-run --dtypes f32 --unrolls 2 --elements-per-thread " + arguments;
  };
  expect_failure(with("8 --segments 9:90"), 2,
                 "(long_segments, segment_groups, segments, short_segments) has that");
  expect_failure(with("8 --shapes 4x4 --strategies rows"), 2, "none of the strategies (rows)");
  expect_failure(with("3 --shapes 4x4 --strategies short_rows"), 2, "no config fits f32");
  expect_failure(with("64 --shapes 4x4"), 2, "at most 16 times the unroll depth");
  expect_failure(with("3 --sizes 9 --mode exact --strategies single"), 2, "no config fits f32");
  expect_failure(with("8 --sizes 9 --strategies rows"), 2, "none of them is for a flat input");

  const Finished mixed = run(with("8 --shapes 4x4 --segments 9:90"));
  EXPECT_EQ(mixed.status, 0);
  EXPECT_THAT(mixed.err, HasSubstr("strategies that lack it: long_segments, rows, segment_groups, "
                                   "segments, short_segments."));
  EXPECT_EQ(run(with("8 --sizes 9")).err, "");
}

TEST_F(TuningShapes, RefusesFlagsThatDoNotGoTogether) {
  expect_failure("--axis 1", 2, "it needs --shapes");
  expect_failure("--shapes 4096,1024", 2, "'4096' is reduced whole");
  expect_failure("--shapes 4x4 --axis 2", 2, "--shapes 4x4: a shape of 2 dimensions has no axis 2");
  expect_failure("--shapes 4x4 --strategies mailbox", 2, "--strategies rows, short_rows");
  expect_failure("--sizes 1e3 --strategies rows", 2, "none of them is for a flat input");
  expect_failure("--shapes 'segments 4:16' --dtypes f32 --mode exact", 1,
                 "mode exact is not for segments");
  expect_failure("explain --shape 4x4 --size 16", 2, "name just one size or shape");
}

}  // namespace
}  // namespace redux::test
