// The checks of a call's arrays, over the scripted driver.
#include "tests/runtime/api/api_test.hpp"

namespace redux::test {
namespace {

class Buffers : public Api {
 protected:
  static void expect_refusal(const std::string& words, const std::function<void()>& call) {
    EXPECT_THAT(call, throws_with<Error>(words));
  }

  // For a count of the elements, whose result is `type`, with these further members.
  static std::string counter_source(const std::string& type, const std::string& more = "") {
    return fmt::format(R"(struct Operator {{
      using Element = float;
      using Accumulator = {0};
      static {0} identity() {{ return 0; }}
      static {0} fold({0} a, float, u64) {{ return a + 1; }}
      static {0} combine({0} a, {0} b) {{ return a + b; }}
      static {0} result({0} a) {{ return a; }}
      {1}
    }};)",
                       type, more);
  }
  static Op counting_in(const std::string& type, const std::string& more = "") {
    return define_operator(counter_source(type, more));
  }
};

TEST_F(Buffers, MustEndWithinTheirAllocation) {
  const std::string too_long = "but its memory ends before that";
  auto* offsets = on_device<int>(3);
  auto* index = on_device<int>(1);
  auto* results = on_device<float>(100);
  expect_refusal("needs 8000 bytes", [&] { sum(input, 2 * size, total); });
  expect_refusal(too_long, [&] { sum(input + 1, size, total); });
  expect_refusal(too_long, [&] { dot(input, input + 1, size, total); });
  expect_refusal("the output (", [&] { sum(input, rows(100, 10), total); });
  expect_refusal("the second output (", [&] { argmax(input, rows(100, 10), results, index); });
  expect_refusal(too_long, [&] { sum(input, rows(100, 10, 11), results); });
  expect_refusal(too_long, [&] { sum(input, columns(100, 10, 11), results); });
  expect_refusal(too_long, [&] { sum(input, segments(offsets, 3, size), results); });
  expect_refusal(too_long, [&] { sum(input, segments(offsets, 2, size + 1), results); });
  expect_refusal(too_long, [&] { stats(input, size, {on_device<double>(4), Dtype::stats}); });
  expect_refusal(too_long, [&] { round(reinterpret_cast<ExactState*>(results), total); });
  expect_refusal(too_long, [&] { Workspace(input, Workspace::bytes()); });

  // The last row's padding need not be there.
  sum(input, rows(100, 10), results);
  sum(input + 1, rows(100, 9, 10), results);
  EXPECT_EQ(results[99], 18);
}

TEST_F(Buffers, MayBeMappedInPieces) {
  constexpr std::size_t piece = size * sizeof(float);
  CUdeviceptr address = 0;
  REDUX_CU(MemAddressReserve, &address, 4 * piece, 0, 0, 0);
  for (const int i : {0, 1, 2}) REDUX_CU(MemMap, address + i * piece, piece, 0, 0, 0);
  auto* floats = static_cast<float*>(core::to_pointer(address));
  std::fill_n(floats, 3 * size, 1.0F);
  sum(floats, 3 * size, total);
  EXPECT_EQ(*total, 3 * size);
  expect_refusal("its memory ends", [&] { sum(floats, 3 * size + 1, total); });
  REDUX_CU(MemUnmap, address, 3 * piece);
  REDUX_CU(MemAddressFree, address, 4 * piece);
}

TEST_F(Buffers, ThatAreWrittenLieApartFromTheRest) {
  auto* results = on_device<float>(200);
  auto* offsets = on_device<int>(3);
  expect_refusal("overlaps the input", [&] { sum(input, rows(100, 10), input); });
  expect_refusal("overlaps the input", [&] { sum(input, columns(100, 10), input + 990); });
  expect_refusal("overlaps the input", [&] { sum(input + 1, rows(2, 10), input); });
  expect_refusal("overlaps the input", [&] { minmax(input, rows(2, 10), results, input + 19); });
  expect_refusal("overlaps the second input", [&] { dot(input, results, rows(2, 9), results); });
  expect_refusal("overlaps the output", [&] { minmax(input, size, total, total); });
  expect_refusal("overlaps the output", [&] { minmax(input, rows(9, 9), results, results + 8); });
  expect_refusal("overlaps the array of",
                 [&] { count_nonzero(input, segments(offsets, 2, size), offsets); });
  auto* memory = on_device<float>(Workspace::bytes() / sizeof(float) + 1);
  Workspace workspace(memory, Workspace::bytes());
  expect_refusal("the workspace (", [&] { sum(input, size, memory + 7, nullptr, workspace); });
}

TEST_F(Buffers, MayHaveOneResultInTheInputOrSeveralInItsPadding) {
  sum(input, rows(3, 7, 10), input + 17);
  EXPECT_THAT(std::span(input + 16, 5), testing::ElementsAre(2, 14, 14, 14, 2));
  expect_refusal("overlaps the input", [&] { sum(input, rows(3, 7, 10), input + 16); });
  expect_refusal("overlaps the input", [&] { sum(input, rows(3, 7, 10), input + 18); });

  sum(input + 100, axis(2, 3, 2, 100, 6), input + 102);
  EXPECT_EQ(input[105], 6);
  expect_refusal("overlaps the input", [&] { sum(input, axis(2, 3, 2, 100, 6), input + 3); });
  expect_refusal("overlaps the input", [&] { sum(input, axis(2, 3, 2, 100, 6), input + 97); });

  sum(input + 500, 100, input + 500);
  EXPECT_EQ(input[500], 200);
}

TEST_F(Buffers, TakeAnUnsignedIndex) {
  input[17] = 5;
  auto* wide = on_device<std::size_t>(1);
  auto* narrow = on_device<unsigned>(1);
  argmax(input, size, nullptr, wide);
  argmax(input, size, nullptr, narrow);
  EXPECT_EQ(*wide, 17);
  EXPECT_EQ(*narrow, 17);
  expect_refusal("may not fit in u32", [&] { argmax(input, 1ULL << 32, nullptr, narrow); });
}

TEST_F(Buffers, TakeABoolForASumOfBoolsAndAFloatForATest) {
  auto* bools = on_device<bool>(257);
  std::fill_n(bools, 257, true);
  sum(bools, 256, bools + 256);
  EXPECT_TRUE(bools[256]);
  bools[3] = false;
  prod(bools, 256, bools + 256);
  EXPECT_FALSE(bools[256]);
  all(input, size, total);
  EXPECT_EQ(*total, 1);
}

TEST_F(Buffers, OfAFloatNeverGetAWrappedInteger) {
  auto* ints = on_device<int>(4);
  auto* out = on_device<double>(1);
  std::fill_n(ints, 4, INT32_MAX);
  sumsq(ints, 4, out);
  EXPECT_DOUBLE_EQ(*out, 4 * std::pow(INT32_MAX, 2));
  dot(ints, ints, 4, out);
  EXPECT_DOUBLE_EQ(*out, 4 * std::pow(INT32_MAX, 2));
  prod(ints, 4, out);
  EXPECT_DOUBLE_EQ(*out, std::pow(INT32_MAX, 4));
  expect_refusal("has no mode exact", [&] { prod(ints, 4, out, nullptr, Mode::exact); });

  // A plan has chosen its accumulator by then.
  Plan({Op::sum, Dtype::i32, 4})(ints, out);
  EXPECT_EQ(*out, 4.0 * INT32_MAX);
  expect_refusal("ask for an f64 accumulator", [&] {
    Plan({Op::sumsq, Dtype::i32, 4})(ints, out);
  });
  Plan({.op = Op::sumsq, .dtype = Dtype::i32, .shape = 4, .accumulator = Dtype::f64})(ints, out);
  EXPECT_DOUBLE_EQ(*out, 4 * std::pow(INT32_MAX, 2));
}

TEST_F(Buffers, HaveAnIndexOnlyIfTheUsersOperatorDoes) {
  auto* index = on_device<int>(1);
  expect_refusal("has no index()", [&] { reduce(counting_in("int"), input, size, total, index); });
  reduce(counting_in("int", "static i64 index(int) { return 0; }"), input, size, total, index);
}

TEST_F(Buffers, MustNameADtypeWhereF64WouldRoundTheUsersResult) {
  auto* out = on_device<double>(1);
  const Output unnamed(out, Dtype::automatic);
  expect_refusal("result is u64", [&] { reduce(counting_in("u64"), input, size, unnamed); });
  expect_refusal("result is i64", [&] { reduce(counting_in("long"), input, size, unnamed); });
  reduce(counting_in("u64"), input, size, out);
  reduce(counting_in("u32"), input, size, unnamed);
  reduce(counting_in("double"), input, size, unnamed);
}

TEST_F(Buffers, MayBeReducedByAnOperatorWithCsConstantsOrItsOwn) {
  const std::string limits =
      "static_assert(INT_MAX == 2147483647 && INT64_MIN < 0 && FLT_MIN > 0);";
  reduce(counting_in("int", limits), input, size, total);
  const std::string source = counter_source("int", limits);
  reduce(define_operator("constexpr int INT_MAX = 0x7fffffff;\n" + source), input, size, total);
  EXPECT_EQ(*total, 2 * size);
}

}  // namespace
}  // namespace redux::test
