// Exact sums on the host, against arbitrary precision.
#include <set>

#include "templates/exact/digits.cuh"
#include "tests/support/exact_cases.hpp"
#include "tests/support/samples.hpp"
#include "tests/templates/emulated.hpp"

namespace redux::test {
namespace {

using kernel::ExactState, kernel::plus_infinities, kernel::TallyOf;

class ExactSums : public testing::TestWithParam<core::Dtype> {
 protected:
  static std::vector<Hosted> kernels() { return exact_kernels(GetParam()); }

  ExactState state_of(const Hosted& kernel, const std::vector<Number>& numbers) {
    const auto bytes = to_bytes(GetParam(), numbers);
    ExactState state{};
    emulator.launch(kernel, numbers.size(),
                    {.operands = {bytes.data()}, .outputs = {{{&state, REDUX_DTYPE_EXACT_STATE}}}});
    return state;
  }

  static constexpr std::array results = {REDUX_DTYPE_F64, REDUX_DTYPE_F32, REDUX_DTYPE_F16,
                                         REDUX_DTYPE_BF16};
  Emulator emulator;
  std::mt19937_64 random{unsigned(GetParam())};
};

TEST_P(ExactSums, EqualMpfrBitForBit) {
  for (int turn = 0; turn < 150; ++turn) {
    const Hosted kernel = kernels().at(turn % 3);
    const std::vector<Number> addends = hard_addends(GetParam(), turn % 5 == 0 ? 3000 : 40, random);
    const core::Dtype result = turn % 2 == 0 ? GetParam() : results.at(random() % 4);
    ASSERT_EQ(emulator.value_of(kernel, addends, result, turn % 4), exact_sum_bits(addends, result))
        << "turn " << turn;
  }
}

TEST_P(ExactSums, CarryOutOfEveryWordAndKnowTheSpecialValues) {
  const Number largest = tuner::decode(GetParam(), tuner::encode(GetParam(), HUGE_VALL) - 1);
  std::vector<Number> there_and_back(150'000, largest);
  std::fill_n(there_and_back.begin(), there_and_back.size() / 2 - 1, -largest);
  there_and_back.back() = 0;
  const std::vector<std::vector<Number>> inputs = {there_and_back,
                                                   {},
                                                   {-0.0L},
                                                   {largest, largest},
                                                   {1, HUGE_VALL, -largest},
                                                   {-HUGE_VALL, 1},
                                                   {HUGE_VALL, -HUGE_VALL},
                                                   {1, NAN}};
  for (const auto& addends : inputs) {
    EXPECT_EQ(emulator.value_of(kernels().front(), addends, GetParam()),
              exact_sum_bits(addends, GetParam()));
  }
}

TEST_P(ExactSums, LeaveStatesThatMergeByAddition) {
  for (int turn = 0; turn < 12; ++turn) {
    std::vector<Number> addends = hard_addends(GetParam(), 600, random);
    if (turn == 0) addends.insert(addends.end(), {HUGE_VALL, HUGE_VALL});
    const auto middle = addends.begin() + std::ptrdiff_t(addends.size() / 3);
    ExactState merged = state_of(kernels()[0], {addends.begin(), middle});
    const ExactState rest = state_of(kernels()[1], {middle, addends.end()});
    EXPECT_THAT(state_of(kernels()[2], {middle, addends.end()}).tally,
                testing::ElementsAreArray(rest.tally));
    merged.parts += rest.parts;
    merged.versions += rest.versions;
    for (int i = 0; i < TallyOf<double>::words; ++i) merged.tally[i] += rest.tally[i];
    EXPECT_EQ(merged.tally[plus_infinities], turn == 0 ? 2 : 0);

    const core::Dtype result = results.at(turn % 4);
    std::uint64_t bits = 0;
    emulator.launch(exact_kernels(REDUX_DTYPE_F64).at(turn % 3), 0,
                    {.outputs = {{{&bits, result}}}, .initial = &merged});
    EXPECT_EQ(bits, exact_sum_bits(addends, result));
  }
}

INSTANTIATE_TEST_SUITE_P(Emulated, ExactSums,
                         testing::Values(REDUX_DTYPE_F32, REDUX_DTYPE_F64, REDUX_DTYPE_F16,
                                         REDUX_DTYPE_BF16),
                         [](const auto& test) { return std::string(core::info(test.param).name); });

}  // namespace
}  // namespace redux::test
