// The templates' index, tail, alignment and ordering logic, run on the host.
#include <random>
#include <set>

#include "tests/support/cases.hpp"
#include "tests/support/samples.hpp"
#include "tests/templates/emulated.hpp"

namespace redux::test {
namespace {

using core::Strategy;

std::uint64_t tile_elements(const Emulated& kernel) {
  return std::uint64_t(kernel.config.block_size) * kernel.config.elements_per_thread;
}

Emulated emulated_f32_sum(Strategy strategy, int unroll) {
  return *std::ranges::find_if(emulated_kernels(), [&](const Emulated& kernel) {
    return kernel.problem == f32_sum(0) && kernel.config.strategy == strategy &&
           kernel.config.unroll == unroll;
  });
}

Number run_sum(const Emulated& kernel, const std::vector<Number>& numbers,
               core::Dtype value_dtype) {
  return tuner::decode(value_dtype, Emulator().value_of(kernel, numbers, value_dtype));
}

class Kernels : public testing::TestWithParam<core::OpInfo> {};

TEST_P(Kernels, GiveTheRightAnswers) {
  Emulator emulator;
  unsigned turn = 0;
  for (Emulated kernel : emulated_kernels()) {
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
  std::vector<Number> numbers(400 * tile_elements(emulated_f32_sum(Strategy::mailbox, 3)) + 5);
  std::mt19937 random(1);
  for (Number& number : numbers) number = std::normal_distribution<float>()(random);
  const auto bytes = to_bytes(REDUX_DTYPE_F32, numbers);

  Emulator emulator;
  std::set<std::uint64_t> results;
  for (const Strategy strategy : {Strategy::multipass, Strategy::ticket, Strategy::mailbox}) {
    results.insert(emulator.value_of(emulated_f32_sum(strategy, 3), numbers, REDUX_DTYPE_F32, 1));
  }
  ASSERT_EQ(results.size(), 1);
  EXPECT_NEAR(tuner::decode(REDUX_DTYPE_F32, *results.begin()),
              reduce_on_host(f32_sum(numbers.size()), bytes.data()).words[0].value, 1e-2);
}

TEST(EmulatedSum, KeepsTheErrorBoundOnALongChain) {
  const std::vector<Number> tenths(1'000'000, 0.1F);
  const double exact = 1e6 * double(0.1F);
  EXPECT_NEAR(run_sum(emulated_f32_sum(Strategy::single, 3), tenths, REDUX_DTYPE_F32), exact,
              2e-6 * exact);
}

TEST(EmulatedSum, NarrowsWithOneRounding) {
  // Just above a tie: rounding through f32 first would lose the excess, and go down to 1.
  const Emulated& wide = *std::ranges::find(
      emulated_kernels(), problem_of(REDUX_OP_SUM, REDUX_DTYPE_F64, 0), &Emulated::problem);
  EXPECT_EQ(run_sum(wide, {1, 0x1p-11L, 0x1p-40L}, REDUX_DTYPE_F16), 1 + 0x1p-10L);
  EXPECT_EQ(run_sum(wide, {-1, -0x1p-8L, -0x1p-40L}, REDUX_DTYPE_BF16), -1 - 0x1p-7L);
  EXPECT_EQ(run_sum(wide, {1, 0x1p-8L, -0x1p-40L}, REDUX_DTYPE_BF16), 1);
  EXPECT_EQ(run_sum(wide, {1, 0x1p-8L}, REDUX_DTYPE_BF16), 1);
  EXPECT_EQ(run_sum(wide, {1e300L}, REDUX_DTYPE_BF16), INFINITY);
  EXPECT_EQ(run_sum(wide, {1e-300L}, REDUX_DTYPE_F16), 0);
}

TEST(EmulatedSum, WrapsOrConvertsIntegersAtTheEnd) {
  const Emulated& ints = *std::ranges::find(
      emulated_kernels(), problem_of(REDUX_OP_SUM, REDUX_DTYPE_I32, 0), &Emulated::problem);
  const std::vector<Number> four(4, 1 << 30);
  EXPECT_EQ(run_sum(ints, four, REDUX_DTYPE_I64), 0x1p32L);
  EXPECT_EQ(run_sum(ints, four, REDUX_DTYPE_I32), 0);
  EXPECT_EQ(run_sum(ints, {-100, -100}, REDUX_DTYPE_I8), 56);
  EXPECT_EQ(run_sum(ints, {-100, -100}, REDUX_DTYPE_F64), -200);
}

}  // namespace
}  // namespace redux::test
