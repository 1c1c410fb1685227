// The generated source of flat kernels, run on the host.
#include <random>
#include <set>

#include "tests/support/cases.hpp"
#include "tests/support/samples.hpp"
#include "tests/templates/emulated.hpp"

namespace redux::test {
namespace {

using core::Strategy;

std::uint64_t tile_elements(const Hosted& kernel) {
  return std::uint64_t(kernel.config.block_size) * kernel.config.elements_per_thread;
}

Hosted hosted_f32_sum(Strategy strategy, int unroll) {
  return *std::ranges::find_if(flat_kernels(), [&](const Hosted& kernel) {
    return kernel.problem == f32_sum(0) && kernel.config.strategy == strategy &&
           kernel.config.unroll == unroll;
  });
}

const Hosted& kernel_for(core::Op op, core::Dtype dtype,
                         core::Dtype accumulator = REDUX_DTYPE_AUTO) {
  return *std::ranges::find(flat_kernels(), core::resolve({op, dtype, accumulator}),
                            &Hosted::problem);
}

Number run_sum(const Hosted& kernel, const std::vector<Number>& numbers, core::Dtype value_dtype) {
  return tuner::decode(value_dtype, Emulator().value_of(kernel, numbers, value_dtype));
}

class Kernels : public testing::TestWithParam<core::OpInfo> {};

TEST_P(Kernels, GiveTheRightAnswers) {
  Emulator emulator;
  unsigned turn = 0;
  for (Hosted kernel : flat_kernels()) {
    if (core::plain(kernel.problem.op) != GetParam().id) continue;
    for (const Case& given : cases_for(kernel.problem, 3 * tile_elements(kernel) + 37)) {
      kernel.config.sweep = core::Direction(++turn % 2);
      kernel.config.prefetch_tiles = int(turn % 3);
      kernel.config.blocks_per_sm = int(turn / 2 % 2);
      ASSERT_TRUE(is_right(given, emulator.run(kernel, given))) << core::describe(kernel.config);
    }
  }
  EXPECT_GT(turn, 0);
}

INSTANTIATE_TEST_SUITE_P(Emulated, Kernels, testing::ValuesIn(core::ops),
                         [](const auto& test) { return std::string(test.param.name); });

TEST(EmulatedSum, OrderedStrategiesGiveTheSameBitsUnderAnySchedule) {
  // More blocks than a collector's threads fetch at once.
  std::vector<Number> numbers(400 * tile_elements(hosted_f32_sum(Strategy::mailbox, 3)) + 5);
  std::mt19937 random(1);
  for (Number& number : numbers) number = std::normal_distribution<float>()(random);
  const auto bytes = to_bytes(REDUX_DTYPE_F32, numbers);

  Emulator emulator;
  std::set<std::uint64_t> results;
  for (const Strategy strategy : {Strategy::multipass, Strategy::ticket, Strategy::mailbox}) {
    results.insert(emulator.value_of(hosted_f32_sum(strategy, 3), numbers, REDUX_DTYPE_F32, 1));
  }
  ASSERT_EQ(results.size(), 1);
  EXPECT_NEAR(tuner::decode(REDUX_DTYPE_F32, *results.begin()),
              reduce_on_host(f32_sum(numbers.size()), bytes.data()).words[0].value, 1e-2);
}

TEST(EmulatedSum, KeepsTheErrorBoundOnALongChain) {
  const std::vector<Number> tenths(1'000'000, 0.1F);
  const double exact = 1e6 * double(0.1F);
  EXPECT_NEAR(run_sum(hosted_f32_sum(Strategy::single, 3), tenths, REDUX_DTYPE_F32), exact,
              2e-6 * exact);
}

TEST(EmulatedSum, NarrowsWithOneRounding) {
  // Just above a tie: rounding through f32 first would lose the excess, and go down to 1.
  const Hosted& wide = kernel_for(REDUX_OP_SUM, REDUX_DTYPE_F64);
  EXPECT_EQ(run_sum(wide, {1, 0x1p-11L, 0x1p-40L}, REDUX_DTYPE_F16), 1 + 0x1p-10L);
  EXPECT_EQ(run_sum(wide, {-1, -0x1p-8L, -0x1p-40L}, REDUX_DTYPE_BF16), -1 - 0x1p-7L);
  EXPECT_EQ(run_sum(wide, {1, 0x1p-8L, -0x1p-40L}, REDUX_DTYPE_BF16), 1);
  EXPECT_EQ(run_sum(wide, {1, 0x1p-8L}, REDUX_DTYPE_BF16), 1);
  EXPECT_EQ(run_sum(wide, {1e300L}, REDUX_DTYPE_BF16), INFINITY);
  EXPECT_EQ(run_sum(wide, {1e-300L}, REDUX_DTYPE_F16), 0);
}

TEST(EmulatedSum, WrapsOrConvertsIntegersAtTheEnd) {
  const Hosted& ints = kernel_for(REDUX_OP_SUM, REDUX_DTYPE_I32);
  const std::vector<Number> four(4, 1 << 30);
  EXPECT_EQ(run_sum(ints, four, REDUX_DTYPE_I64), 0x1p32L);
  EXPECT_EQ(run_sum(ints, four, REDUX_DTYPE_I32), 0);
  EXPECT_EQ(run_sum(ints, {-100, -100}, REDUX_DTYPE_I8), 56);
  EXPECT_EQ(run_sum(ints, {-100, -100}, REDUX_DTYPE_F64), -200);
}

TEST(EmulatedSum, OfIntegersAsAFloatNeverWrapsAndRoundsOnce) {
  const Hosted& squares = kernel_for(REDUX_OP_SUMSQ, REDUX_DTYPE_I32, REDUX_DTYPE_F64);
  EXPECT_EQ(run_sum(squares, std::vector<Number>(4, INT32_MAX), REDUX_DTYPE_F64),
            18446744056529682436.0);

  const Hosted& longs = kernel_for(REDUX_OP_SUM, REDUX_DTYPE_I64, REDUX_DTYPE_F64);
  EXPECT_EQ(run_sum(longs, {0x1p62L + 1, -0x1p62L}, REDUX_DTYPE_F64), 1);
  // -2^64, and then a tie of each precision, without and with a little more.
  const auto past_64_bits = [&](Number tie, Number more, core::Dtype dtype) {
    return -0x1p64L - run_sum(longs, {-0x1p63L, -tie, -0x1p63L, -more}, dtype);
  };
  EXPECT_EQ(past_64_bits(0x1p11L, 0, REDUX_DTYPE_F64), 0);
  EXPECT_EQ(past_64_bits(0x1p11L, 1, REDUX_DTYPE_F64), 0x1p12L);
  EXPECT_EQ(past_64_bits(0x1p40L, 0, REDUX_DTYPE_F32), 0);
  EXPECT_EQ(past_64_bits(0x1p40L, 1, REDUX_DTYPE_F32), 0x1p41L);
}

TEST(EmulatedBools, AreStoredAsBoolsOrFloats) {
  const std::vector<Number> trues(256, 1);
  Emulator emulator;
  EXPECT_EQ(emulator.value_of(kernel_for(REDUX_OP_SUM, REDUX_DTYPE_BOOL), trues, REDUX_DTYPE_BOOL),
            1);
  for (const core::Dtype dtype :
       {REDUX_DTYPE_F16, REDUX_DTYPE_BF16, REDUX_DTYPE_F32, REDUX_DTYPE_F64}) {
    EXPECT_EQ(run_sum(kernel_for(REDUX_OP_ALL, REDUX_DTYPE_U8), trues, dtype), 1);
    EXPECT_EQ(run_sum(kernel_for(REDUX_OP_ALL, REDUX_DTYPE_U8), {1, 0}, dtype), 0);
  }
}

TEST(EmulatedOwnOperator, SeesBoolsAndMayAlignItsAccumulator) {
  Emulator emulator;
  for (const Hosted& kernel : own_kernels()) {
    const core::DtypeInfo& type = core::info(kernel.problem.dtype);
    constexpr int size = 5000;
    const auto input = type.id == REDUX_DTYPE_BOOL
                           ? std::vector<std::uint8_t>(size, 0x82)
                           : to_bytes(type.id, std::vector<Number>(size, 1));
    const std::array offsets = {0, 1, size};
    const bool is_flat = kernel.problem.shape.layout == core::Layout::flat;
    std::array<double, 2> sums{};
    EXPECT_TRUE(
        emulator.launch(kernel, is_flat ? size : core::Shape(core::Layout::segments, 2, size),
                        {.operands = {input.data()},
                         .outputs = {{{sums.data(), REDUX_DTYPE_F64}}},
                         .placement = {.offsets = {offsets.data(), &offsets[1], 4, true}}}));
    EXPECT_EQ(sums[0] + sums[1], size);
  }
}

}  // namespace
}  // namespace redux::test
