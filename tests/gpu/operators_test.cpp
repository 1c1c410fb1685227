// The one-line calls of the other operators, and the user's own through the tuner, on a GPU.
#include <cmath>
#include <numeric>

#include "runtime/src/system/files.hpp"
#include "tests/gpu/gpu_test.hpp"
#include "tests/support/process.hpp"

namespace redux::test {
namespace {

using Operators = GpuTest;

TEST_F(Operators, KeepRangeAndPrecisionWhereOthersLoseThem) {
  const DeviceArray<float> out(2);
  norm(DeviceArray<float>({3e20F, 4e20F}).get(), 2, out.get());
  EXPECT_FLOAT_EQ(out[0], 5e20F);
  norm(DeviceArray<float>({3e-25F, 4e-25F}).get(), 2, out.get());
  EXPECT_FLOAT_EQ(out[0], 5e-25F);
  var(DeviceArray<float>({2281.5F, 2281.25F}).get(), 2, out.get(), nullptr, Ddof{1});
  EXPECT_EQ(out[0], 0.03125F);
  logsumexp(DeviceArray<float>({0.0F, -20.0F}).get(), 2, out.get());
  EXPECT_NEAR(out[0], std::exp(-20.0), 1e-14);
  logsumexp(DeviceArray<float>({0.0F, -90.0F}).get(), 2, out.get());
  EXPECT_NEAR(out[0], std::exp(-90.0), 1e-44);
  prod(DeviceArray<float>({1e30F, 1e30F, 1e-30F, 1e-30F, 2}).get(), 5, out.get());
  EXPECT_FLOAT_EQ(out[0], 2);

  const DeviceArray<float> gappy({4, NAN, -2, 1});
  minmax(gappy.get(), 4, out.get(), out.get() + 1, nullptr, Nan::skip);
  EXPECT_THAT(out.read(2), testing::ElementsAre(-2, 4));
  dot(gappy.get(), gappy.get() + 2, 2, out.get(), nullptr, Nan::skip);
  EXPECT_EQ(out[0], -8);
  const DeviceArray<Stats> summary;
  stats(gappy.get(), 4, summary.get(), nullptr, {Nan::skip, Ddof{1}});
  EXPECT_THAT(summary[0], testing::FieldsAre(3, 1, 9, -2, 4));
}

TEST_F(Operators, TakeAnyByteButZeroAsTrue) {
  const DeviceArray<std::uint8_t> bytes({2, 0, 255, 1});
  const DeviceArray full(std::vector<std::uint8_t>(64, 255));
  const DeviceArray<std::int64_t> out;
  sum({bytes.get(), Dtype::boolean}, 4, out.get());
  EXPECT_EQ(out[0], 3);
  argmax({full.get(), Dtype::boolean}, 64, nullptr, out.get());
  EXPECT_EQ(out[0], 0);
}

TEST_F(Operators, NeverWrapOnTheWayToAFloat) {
  const DeviceArray<double> out(2);
  const DeviceArray ints(std::vector(4, INT32_MAX));
  sumsq(ints.get(), 4, out.get());
  EXPECT_EQ(out[0], 18446744056529682436.0);
  prod(ints.get(), columns(4, 1), out.get());
  EXPECT_DOUBLE_EQ(out[0], std::pow(INT32_MAX, 4));
  sum(DeviceArray(std::vector(4, INT64_MIN)).get(), rows(2, 2), out.get());
  EXPECT_THAT(out.read(2), testing::Each(-0x1p64));
}

TEST_F(Operators, ThatSkipNanGiveNanWithNoDegreesOfFreedom) {
  const DeviceArray<float> gappy({1, NAN, 3});
  const DeviceArray<float> out(2);
  var(gappy.get(), 3, out.get(), nullptr, {Nan::skip, Ddof{2}});
  stddev(gappy.get(), 3, out.get() + 1, nullptr, {Nan::skip, Ddof{2}});
  EXPECT_THAT(out.read(2), testing::Each(testing::IsNan()));
  var(DeviceArray<float>({1, 3}).get(), 2, out.get(), nullptr, Ddof{2});
  EXPECT_EQ(out[0], INFINITY);
}

TEST_F(Operators, OfTheUserMayAlignTheirAccumulatorInEveryLayout) {
  const Op least = define_operator(R"(struct Operator {
    using Element = int;
    struct alignas(32) Accumulator { int least; };
    static Accumulator identity() { return {INT_MAX}; }
    static Accumulator fold(Accumulator a, int x, u64) { return {lesser(a.least, x)}; }
    static Accumulator combine(Accumulator a, Accumulator b) { return {lesser(a.least, b.least)}; }
    static int result(Accumulator a) { return a.least; }
  };)");
  constexpr int size = 1 << 22;
  std::vector<int> ramp(size);
  std::iota(ramp.begin(), ramp.end(), 5);
  const DeviceArray input(ramp);
  const DeviceArray<int> offsets({0, size / 2, size});
  const auto results_for = [&](const Shape& shape) {
    const DeviceArray<int> out(shape.results());
    reduce(least, input.get(), shape, out.get());
    return out.read(shape.results());
  };
  using testing::ElementsAre;
  EXPECT_THAT(results_for(size), ElementsAre(5));
  EXPECT_THAT(results_for(rows(2, size / 2)), ElementsAre(5, 5 + size / 2));
  EXPECT_THAT(results_for(columns(size / 2, 2)), ElementsAre(5, 6));
  EXPECT_THAT(results_for(segments(offsets.get(), 2, size)), ElementsAre(5, 5 + size / 2));
}

class OwnOperators : public GpuTest {
 protected:
  Finished tuner(const std::string& arguments) const {
    return Process(tuner_path() + " " + arguments + " --db " + folder / "ops.db").wait();
  }

  // For a sum whose combine() is `expression`.
  Finished tune_combining(const std::string& expression) const {
    core::replace_file(folder / "op.cu", R"(struct Operator {
      using Element = float;
      using Accumulator = float;
      static float identity() { return 0; }
      static float fold(float a, float b, u64) { return a + b; }
      static float result(float a) { return a; }
      static float combine(float a, float b) { return )" +
                                             expression + "; }};");
    return tuner("--effort quick --block-sizes 128 --unrolls 2 --sizes 1e3 --op-file " +
                 folder / "op.cu");
  }

  ScratchFolder folder;
};

TEST_F(OwnOperators, AreTunedExportedAndRunWithNoCompiler) {
  const std::string source = R"(template <class T> struct Operator {
    using Element = T;
    struct Accumulator { double buckets[8] = {}; };
    static Accumulator identity() { return {}; }
    static Accumulator fold(Accumulator a, T x, u64 index) {
      for (int i = 0; i < 8; ++i) a.buckets[i] += index % 8 == i ? to_number(x) : 0;
      return a;
    }
    static Accumulator combine(Accumulator a, Accumulator b) {
      for (int i = 0; i < 8; ++i) a.buckets[i] += b.buckets[i];
      return a;
    }
    static double result(Accumulator a) { return a.buckets[0] + 10 * a.buckets[7]; }
  };)";
  core::replace_file(folder / "op.cu", source);
  const Finished tuned =
      tuner("--effort quick --unrolls 2 --sizes 1e3,1e6 --op-file " + folder / "op.cu");
  ASSERT_EQ(tuned.status, 0) << tuned.err;
  EXPECT_THAT(tuned.err, testing::Not(testing::HasSubstr("rejected")));
  ASSERT_EQ(tuner("export -o " + folder / "ops.redux").status, 0);

  const Library library({folder / "ops.redux"}, {.isolated = true, .no_compile = true});
  const DeviceArray<float> ones(std::vector(3'000'000, 1.0F));
  const DeviceArray<int> total;
  for (const int size : {8, 1'000'000, 3'000'000}) {
    library.reduce(define_operator(source), ones.get(), size, total.get());
    EXPECT_EQ(total[0], size / 8 * 11);
  }
}

TEST_F(OwnOperators, MayLeaveTiesInAFoldToTheOrderButNotInACombine) {
  const auto argmax_with = [](const std::string& b_wins) {
    return R"(struct Operator {
      using Element = float;
      struct Accumulator { float best; uint64_t at; };
      static Accumulator identity() { return {-INFINITY, ~0ULL}; }
      static Accumulator fold(Accumulator a, float x, u64 i) { return x > a.best ? Accumulator{x, i} : a; }
      static float result(Accumulator a) { return a.best; }
      static i64 index(Accumulator a) { return a.at; }
      static Accumulator combine(Accumulator a, Accumulator b) { return )" +
           b_wins + " ? b : a; }};";
  };
  const DeviceArray<float> ones(std::vector(100, 1.0F));
  const DeviceArray<int> index;
  reduce(define_operator(argmax_with("b.best > a.best || (b.best == a.best && b.at < a.at)")),
         ones.get() + 1, 99, nullptr, index.get());
  EXPECT_EQ(index[0], 0);
  core::replace_file(folder / "op.cu", argmax_with("b.best > a.best"));
  EXPECT_THAT(tuner("--sizes 1e3 --effort quick --op-file " + folder / "op.cu").err,
              testing::HasSubstr("is not commutative"));
}

TEST_F(OwnOperators, ThatDependOnTheOrderAreNamed) {
  EXPECT_EQ(tune_combining("b + a").status, 0);
  EXPECT_THAT(tune_combining("(a + b) / 2").err, testing::HasSubstr("is not associative"));
  EXPECT_THAT(tune_combining("a").err, testing::HasSubstr("is not commutative"));
  EXPECT_THAT(tune_combining("a + b + 1").err, testing::HasSubstr("check fold and identity"));
}

}  // namespace
}  // namespace redux::test
