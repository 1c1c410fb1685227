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

// One thread fills a bin's high word to the brim, and then overflows that of the bin below.
TEST(ExactBins, PassACarryOn) {
  std::vector<Number> own(1022, 0x1p-32L);
  own.push_back(0x1p-31L - 0x1p-54L);
  own.resize(own.size() + 1024, 0x1p-64L);
  const Hosted kernel = exact_kernels(REDUX_DTYPE_F32).front();
  const std::size_t block_size = kernel.config.block_size;
  std::vector<Number> addends((own.size() + 1) * block_size);
  for (std::size_t i = 0; i < own.size(); ++i) addends[i / 4 * 4 * block_size + i % 4] = own[i];
  EXPECT_EQ(Emulator().value_of(kernel, addends, REDUX_DTYPE_F64),
            exact_sum_bits(own, REDUX_DTYPE_F64));
}

class OtherExactOperators : public testing::TestWithParam<Hosted> {
 protected:
  void run(const std::vector<Number>& x, const std::vector<Number>& y, void* to,
           core::Dtype dtype) {
    const std::array bytes = {to_bytes(problem.dtype, x), to_bytes(problem.dtype, y)};
    emulator.launch(
        GetParam(), x.size(),
        {.operands = {bytes[0].data(), problem.op == REDUX_OP_DOT ? bytes[1].data() : nullptr},
         .outputs = {{{to, dtype}}}});
  }

  void expect_exact(const std::vector<Number>& x, const std::vector<Number>& y,
                    core::Dtype result) {
    std::uint64_t bits = 0;
    run(x, y, &bits, result);
    ASSERT_EQ(bits, exact_bits(problem.op, x, y, result))
        << x.size() << " elements to " << core::info(result).name;
  }

  // Of two parts.
  template <class State>
  State merged(const std::vector<Number>& x, const std::vector<Number>& y) {
    const std::ptrdiff_t cut = std::ssize(x) / 3;
    std::array<State, 2> parts{};
    run({x.begin(), x.begin() + cut}, {y.begin(), y.begin() + cut}, parts.data(),
        state_of(problem));
    run({x.begin() + cut, x.end()}, {y.begin() + cut, y.end()}, &parts[1], state_of(problem));
    for (std::size_t i = 0; i < std::size(parts[0].words); ++i)
      parts[0].words[i] += parts[1].words[i];
    return parts[0];
  }

  const core::Problem& problem = GetParam().problem;
  Emulator emulator;
  std::mt19937_64 random{unsigned(problem.op)};
};

TEST_P(OtherExactOperators, EqualMpfrBitForBit) {
  if (problem.dtype == REDUX_DTYPE_I64) {
    for (const auto& x :
         {std::vector{0x1p63L - 1, 0x1p63L - 1, 3 - 0x1p63L}, {-0x1p63L, 0x1p63L - 2, -5}})
      expect_exact(x, x, REDUX_DTYPE_F64);
    return;
  }
  for (int turn = 0; turn < 150 && !HasFailure(); ++turn) {
    const std::vector<Number> x = hard_addends(problem.dtype,
                                               turn % 10 == 0  ? 3000
                                               : turn % 2 == 0 ? 40
                                                               : 2,
                                               random);
    expect_exact(x, hard_factors(problem.dtype, x, random),
                 turn % 3 == 0 ? REDUX_DTYPE_F64 : problem.dtype);
  }
  for (const auto& x :
       {std::vector<Number>{}, {HUGE_VALL, 1}, {1, -HUGE_VALL}, {NAN}, {HUGE_VALL, -HUGE_VALL}}) {
    for (const Number y : {0, -2}) expect_exact(x, std::vector(x.size(), y), problem.dtype);
  }
}

TEST_P(OtherExactOperators, LeaveStatesThatMergeByAddition) {
  for (int turn = 0; turn < 12 && problem.op != REDUX_OP_MEAN; ++turn) {
    const std::vector<Number> x = hard_addends(problem.dtype, 100, random);
    const std::vector<Number> y = hard_factors(problem.dtype, x, random);
    std::uint64_t bits = 0;
    const auto round = [&](const Hosted& kernel, const auto& state) {
      emulator.launch(kernel, 0, {.outputs = {{{&bits, REDUX_DTYPE_F64}}}, .initial = &state});
    };
    if (state_of(problem) == REDUX_DTYPE_EXACT_STATE) {
      round(exact_kernels(REDUX_DTYPE_F64).front(), merged<redux_exact_state>(x, y));
    } else {
      round(wide_rounding_kernel(), merged<redux_wide_exact_state>(x, y));
    }
    EXPECT_EQ(bits, exact_bits(problem.op, x, y, REDUX_DTYPE_F64));
  }
}

INSTANTIATE_TEST_SUITE_P(Emulated, OtherExactOperators, testing::ValuesIn(other_exact_kernels()));

INSTANTIATE_TEST_SUITE_P(Emulated, ExactSums,
                         testing::Values(REDUX_DTYPE_F32, REDUX_DTYPE_F64, REDUX_DTYPE_F16,
                                         REDUX_DTYPE_BF16),
                         [](const auto& test) { return std::string(core::info(test.param).name); });

}  // namespace
}  // namespace redux::test
