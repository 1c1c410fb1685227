// What people type on the command line.
#include "tests/support/samples.hpp"
#include "tuner/parse/sizes.hpp"
#include "tuner/parse/values.hpp"

namespace redux::test {
namespace {

using testing::ElementsAre;
using tuner::parse_size;
using tuner::parse_sizes;

TEST(Sizes, TakeEveryForm) {
  const std::map<std::string, std::uint64_t> forms = {{"1000", 1000},
                                                      {"1_000", 1000},
                                                      {"1e3", 1000},
                                                      {"2.5E6", 2'500'000},
                                                      {"1E+06", 1'000'000},
                                                      {"2^20", 1 << 20},
                                                      {"10^15", 1'000'000'000'000'000},
                                                      {"4k", 4000},
                                                      {"1.1k", 1100},
                                                      {"1Mi", 1 << 20},
                                                      {"1.5 Ki", 1536},
                                                      {"8.2G", 8'200'000'000},
                                                      {" 7 ", 7}};
  for (const auto& [text, size] : forms) EXPECT_EQ(parse_size(text), size) << text;
}

TEST(Sizes, MakeSeriesAndLists) {
  EXPECT_THAT(parse_sizes("1e3..1e4"), ElementsAre(1000, 2000, 5000, 10000));
  EXPECT_THAT(parse_sizes("3..30"), ElementsAre(3, 5, 10, 20, 30));
  EXPECT_THAT(parse_sizes("1Ki..5000:x2"), ElementsAre(1024, 2048, 4096, 5000));
  EXPECT_THAT(parse_sizes("9, 7..7, 9,1"), ElementsAre(1, 7, 9));
  EXPECT_EQ(parse_sizes("1e3..1e9").size(), 19);
  EXPECT_EQ(parse_sizes("1e3..1e9:x10").size(), 7);
}

TEST(Sizes, NameTheCauseOfARefusal) {
  const std::map<std::string, std::string> causes = {{"1e9..1e3", "did you mean 1e3..1e9?"},
                                                     {"", "is not a size"},
                                                     {"1e3,", "is not a size"},
                                                     {"-5", "is not a size"},
                                                     {"nan", "is not a size"},
                                                     {"4kB", "is not a size"},
                                                     {"2^", "is not a size"},
                                                     {"0", "at least 1"},
                                                     {"1.5", "not a whole number"},
                                                     {"1e99", "beyond any GPU"},
                                                     {"1e999", "beyond any GPU"},
                                                     {"1e3..", "not a range"},
                                                     {"1..2..3", "not a range"},
                                                     {"1..9:2", "not a ratio"},
                                                     {"1..9:x1", "not a ratio"},
                                                     {"1..9:", "not a ratio"},
                                                     {"1..1e12:x1.001", "larger step"},
                                                     {"1,000,000", "commas make a list"}};
  for (const auto& cause : causes) {
    EXPECT_THAT([&] { parse_sizes(cause.first); }, throws_with(cause.second)) << cause.first;
  }
}

TEST(Values, TakeCommonSpellings) {
  EXPECT_EQ(tuner::parse_dtype("Float32").dtype, REDUX_DTYPE_F32);
  EXPECT_EQ(tuner::parse_dtype("f32:F64").accumulator, REDUX_DTYPE_F64);
  EXPECT_EQ(tuner::parse_dtypes("every").size(), core::dtypes.size());
  EXPECT_THAT(tuner::parse_ops("MAX, argmin"), ElementsAre(REDUX_OP_MAX, REDUX_OP_ARGMIN));
  EXPECT_EQ(tuner::parse_duration("1.5m").count(), 90);
  EXPECT_EQ(tuner::parse_duration("60").count(), 60);
  for (const char* arch : {"sm_90", "SM90", "90", "9.0"}) EXPECT_EQ(tuner::parse_arch(arch), 90);
}

TEST(Values, NameTheCauseOfARefusal) {
  EXPECT_THAT([] { tuner::parse_dtype("f33"); }, throws_with("'f33' is not one of f32, f64"));
  for (const char* text : {"", "soon", "0s", "-1", "5 parsecs", "inf"}) {
    EXPECT_THAT([&] { tuner::parse_duration(text); }, throws_with("write it as 60s")) << text;
  }
  for (const char* text : {"", "sm", "sm_90a", "hopper"}) {
    EXPECT_THAT([&] { tuner::parse_arch(text); }, throws_with("write it as sm_90")) << text;
  }
}

}  // namespace
}  // namespace redux::test
