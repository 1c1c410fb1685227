// Workloads as people type them and as spreadsheets save them.
#include "tuner/parse/workload.hpp"

#include "runtime/src/system/files.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/scratch.hpp"
#include "tuner/parse/text_file.hpp"

namespace redux::test {
namespace {

using testing::ElementsAre;

tuner::Workload workload_in(const std::string& bytes) {
  const ScratchFolder folder;
  core::replace_file(folder / "w.csv", bytes);
  return tuner::parse_workload(tuner::read_text_file(folder / "w.csv", limits::workload_file),
                               REDUX_MODE_REPEATABLE, REDUX_INPUT_COLD);
}

std::string as_utf16(const std::string& ascii) {
  std::string bytes = "\xff\xfe";
  for (const char c : ascii) bytes += {c, '\0'};
  return bytes;
}

TEST(Workload, ReadsTheSameHoweverItWasSaved) {
  const std::vector<std::string> forms = {
      "op,dtype,size\nsum,f32,1000000\nmax,f16,2500\n",
      "\xef\xbb\xbfOp;DType;SIZE\r\nSUM;Float32;1E+06\r\nMax;half;2,5E+03\r\n",
      "op\tdtype\tsize\rsum\tf32\t1 000 000\rmax\tf16\t2500.0",
      as_utf16("op\tdtype\tsize\r\nsum\tf32\t1e6\r\nmax\tf16\t2500\r\n"),
      "Our calls, May; by size,,\n,,\n\nop,dtype,size\n\nsum,f32,1M\n,,\nmax,f16,2500,,\n",
      "sep=;\n;size;op;dtype\n;1.000.000;sum;f32\n;2'500;max;f16\n",
      "\"op\",\"dtype\",\"size\"\n\"sum\",\"f32\",\"1,000,000.00\"\n max , f16 , \"2,500\" \n",
      "# typed, with no header\nsum,f32,1e6\nmax,f16,2500\nsum,f32,1_000_000\nsum,f32,0\n",
      "Workload: sum, max, argmax\nop,dtype,size,share\nsum,f32,1e6,1\nmax,f16,2500,0.5\n",
      "# a, \"note\nsum,f32,1e6\nmax,\"f16\",2500\n",
      "sum f32 1e6\nmax  f16 2500\n",
      "op,dtype,size,mode\nsum,f32,1e6,\nsize,op,dtype\n2500,max,f16\n",
      "op,dtype,size,notes\nsum,f32,1e6,\"two\nlines, \"\"quoted\"\"\"\nmax,f16,2500,caf\xe9\n",
  };
  for (const std::string& form : forms) {
    EXPECT_THAT(workload_in(form).problems,
                ElementsAre(f32_sum(1'000'000), problem_of(REDUX_OP_MAX, REDUX_DTYPE_F16, 2500)))
        << form;
  }
}

TEST(TextFile, MayBeUtf16InEitherByteOrder) {
  using namespace std::string_literals;
  EXPECT_EQ(tuner::as_text("f", "\xff\xfe\xe9\0\xac\x20\x3d\xd8\0\xde"s), "\u00e9\u20ac\U0001f600");
  EXPECT_EQ(tuner::as_text("f", "\xfe\xff\0\xe9\x20\xac\xd8\x3d\xde\0"s), "\u00e9\u20ac\U0001f600");
  for (const std::string& cut_short : {"\xff\xfe\xe9"s, "\xff\xfe\x3d\xd8"s}) {
    EXPECT_THAT([&] { tuner::as_text("f", cut_short); }, throws_with("not a text file"));
  }
}

TEST(Workload, TakesTheOptionalColumnsAndNamesTheUnknownOnes) {
  const auto workload = workload_in(
      "op,dtype,size,Input State,accumulator,mode,calls\n"
      "sum,f32,1e3..2e3,warm,f64,fast,17\n");
  const core::Problem first{REDUX_OP_SUM,    REDUX_DTYPE_F32,  REDUX_DTYPE_F64,
                            REDUX_MODE_FAST, REDUX_INPUT_WARM, 1000};
  EXPECT_THAT(workload.problems, ElementsAre(first, first.at(2000)));
  EXPECT_THAT(workload.ignored_columns, ElementsAre("calls"));
}

TEST(Workload, TellsOfTitlesThatMayHaveBeenRows) {
  EXPECT_EQ(workload_in("amax,float,1e6\n\nmax,f32,1e3\n").line_after_titles, 3);
  EXPECT_EQ(workload_in("# a comment\nmax,f32,1e3\n").line_after_titles, std::nullopt);
  EXPECT_EQ(workload_in("Our calls\nop,dtype,size\nmax,f32,1e3\n").line_after_titles, std::nullopt);
}

TEST(Workload, GivesTheLineOfWhatIsWrongOrAmbiguous) {
  const std::vector<std::pair<std::string, std::string>> messages = {
      {"op;dtype;size\n\nsum;f32;1.000", "line 3: size: '1.000' could be 1000 or a decimal"},
      {"op;dtype;size\nsum;f32;12,000", "line 2: size: '12,000' could be 12000 or a decimal"},
      {"op,dtype,size\nsum,f32,1,500", "line 2: there are more cells than columns"},
      {"op,dtype,size,notes\nsum,f32,1,000", "line 2: there are more cells than columns"},
      {"op,dtype,size\nsum,f32,2.5", "line 2: size: 2.5 is not a whole number"},
      {"op,dtype,size\nsum,,5", "line 2: the dtype is missing"},
      {"op,dtype,size\nsum,int,5", "line 2: dtype: 'int' is not one of"},
      {"smu,f32,5\nsum,f32,6", "line 1: op: 'smu' is not one of"},
      {"op,dtype,size\nsum,f32,\"5\nmax,f32,6", "line 2: a quote is never closed"},
      {"op,dtype,size,n\nsum,f32,5,6", "line 1: the columns 'size' and 'n' mean the same"},
      {"op,size\nsum,5", "line 1: the header has no column named dtype"},
      {"op,dtype,size,accumulator\nsum,f32:f64,5,f32", "line 2: the dtype and the accumulator"},
      {"op;dtype;size\nsum;f32;1.000..5.000", "line 2: size: '1.000' could be 1000"},
      {"op,dtype,size,notes\nsum,f32,1,\"a\nmax,f32,2\nmin,f32,3,b\"", "line 2: a quote runs on"},
      {"sum,f32\nsum,f32,6", "line 1: the size is missing"},
      {"hello", "start with the line op,dtype,size"},
      {std::string("PK\3\4\0\0", 6), "w.csv: not a text file"},
  };
  for (const auto& message : messages) {
    EXPECT_THAT([&] { workload_in(message.first); }, throws_with(message.second));
  }
}

}  // namespace
}  // namespace redux::test
