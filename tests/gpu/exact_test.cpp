// Exact sums on a GPU, against arbitrary precision.
#include "tests/gpu/gpu_test.hpp"
#include "tests/support/exact_cases.hpp"

namespace redux::test {
namespace {

class ExactSums : public GpuTest, public testing::WithParamInterface<core::Strategy> {
 protected:
  // Tuned at enough sizes for lookup to lend the config to every other.
  static Library exact_library(core::Dtype dtype, int block_size) {
    std::vector<core::Problem> problems;
    for (std::uint64_t size = 1; size <= 1 << 27; size *= 2)
      problems.push_back(problem_of(REDUX_OP_SUM, dtype, size, REDUX_MODE_EXACT));
    return library_with(config_of(GetParam(), block_size), problems);
  }
};

TEST_P(ExactSums, EqualMpfrBitForBitDirectlyAndThroughMergedStates) {
  constexpr std::size_t most = 60'000;
  constexpr std::array results = {REDUX_DTYPE_F64, REDUX_DTYPE_F32, REDUX_DTYPE_F16,
                                  REDUX_DTYPE_BF16};
  std::mt19937_64 random{unsigned(GetParam())};
  const DeviceArray<std::uint8_t> memory(8 * (most + 100));
  const DeviceArray<std::uint64_t> bits;
  const DeviceArray<ExactState> states(2);
  for (const core::Dtype dtype : results) {
    const Library library = exact_library(dtype, 64 << random() % 3);
    const std::size_t width = core::info(dtype).bytes;
    for (int turn = 0; turn < 300; ++turn) {
      const std::vector<Number> addends = hard_addends(dtype, turn % 10 == 0 ? most : 300, random);
      const core::Dtype result = turn % 2 == 0 ? dtype : results.at(random() % 4);
      const std::uint64_t expected = exact_sum_bits(addends, result);
      std::uint8_t* input = memory.get() + turn % 4 * width;
      cuda(cudaMemcpy(input, to_bytes(dtype, addends).data(), addends.size() * width,
                      cudaMemcpyHostToDevice));
      bits.set(0, 0);
      library.sum({input, Dtype(dtype)}, addends.size(), {bits.get(), Dtype(result)}, nullptr,
                  Mode::exact);
      ASSERT_EQ(bits[0], expected) << core::info(dtype).name << ", turn " << turn;

      const std::size_t cut = addends.size() / 3;
      library.sum({input, Dtype(dtype)}, cut, states.get(), nullptr, Mode::exact);
      library.sum({input + cut * width, Dtype(dtype)}, addends.size() - cut, states.get() + 1,
                  nullptr, Mode::exact);
      auto parts = states.read(2);
      for (int i = 0; i < REDUX_EXACT_WORDS; ++i) parts[0].words[i] += parts[1].words[i];
      states.set(0, parts[0]);
      bits.set(0, 0);
      round(states.get(), {bits.get(), Dtype(result)});
      ASSERT_EQ(bits[0], expected) << core::info(dtype).name << ", turn " << turn;
      ASSERT_EQ(std::bit_cast<std::uint64_t>(round_on_host<double>(parts[0])),
                exact_sum_bits(addends, REDUX_DTYPE_F64));
    }
  }
}

TEST_P(ExactSums, NeverOverflowOnTheWay) {
  const Library library = exact_library(REDUX_DTYPE_F32, 64);
  const DeviceArray<float> total;
  const auto sum_of = [&](const DeviceArray<float>& input, std::size_t size) {
    library.sum(input.get(), size, total.get(), nullptr, Mode::exact);
    return total[0];
  };
  EXPECT_EQ(sum_of(DeviceArray<float>({1e30F, 1, -1e30F}), 3), 1);
  EXPECT_EQ(sum_of(DeviceArray<float>({3e38F, 3e38F, -3e38F}), 3), 3e38F);
  const DeviceArray<float> ones(1 << 26);
  fill(ones.get(), 1 << 26, 1, cudaStreamLegacy);
  EXPECT_EQ(sum_of(ones, 1 << 26), 0x1p26F);
}

class ExactOperators : public GpuTest,
                       public testing::WithParamInterface<std::tuple<core::Op, core::Dtype>> {
 protected:
  // Each of two runs is the hard input.
  void expect_exact(const std::vector<Number>& x, const std::vector<Number>& y,
                    core::Layout layout) const {
    const auto twice = [&](const std::vector<Number>& run) {
      std::vector<Number> both(2 * run.size());
      for (std::size_t i = 0; i < both.size(); ++i)
        both[i] = run[layout == core::Layout::columns ? i / 2 : i % run.size()];
      return DeviceArray(to_bytes(dtype, both));
    };
    const auto [a, b] = std::array{twice(x), twice(y)};
    const DeviceArray<std::uint64_t> bits(2);
    const Shape shape = layout == core::Layout::flat   ? Shape(x.size())
                        : layout == core::Layout::rows ? rows(2, x.size())
                                                       : columns(x.size(), 2);
    reduce(Op(op), input(a, b), shape, {bits.get(), Dtype::f64}, nullptr, nullptr, Mode::exact);
    ASSERT_THAT(bits.read(layout == core::Layout::flat ? 1 : 2),
                testing::Each(exact_bits(op, x, y, REDUX_DTYPE_F64)))
        << core::info(layout).name << x.size();
  }

  template <class State>
  void expect_exact_states(const std::vector<Number>& x, const std::vector<Number>& y) const {
    const auto [a, b] =
        std::array{DeviceArray(to_bytes(dtype, x)), DeviceArray(to_bytes(dtype, y))};
    const DeviceArray<State> states(2);
    reduce(Op(op), input(a, b), rows(2, x.size() / 2), states.get(), nullptr, nullptr, Mode::exact);
    std::vector parts = states.read(2);
    for (std::size_t i = 0; i < std::size(parts[0].words); ++i)
      parts[0].words[i] += parts[1].words[i];
    states.set(0, parts[0]);
    const DeviceArray<double> total;
    round(states.get(), total.get());
    for (const double value : {total[0], round_on_host<double>(parts[0])})
      ASSERT_EQ(std::bit_cast<std::uint64_t>(value), exact_bits(op, x, y, REDUX_DTYPE_F64));
  }

  Input input(const DeviceArray<std::uint8_t>& a, const DeviceArray<std::uint8_t>& b) const {
    return {a.get(), op == REDUX_OP_DOT ? b.get() : nullptr, Dtype(dtype)};
  }

  core::Op op = std::get<0>(GetParam());
  core::Dtype dtype = std::get<1>(GetParam());
};

TEST_P(ExactOperators, EqualMpfrBitForBitInEveryLayoutAndThroughMergedStates) {
  std::mt19937_64 random(op);
  for (int turn = 0; turn < 24 && !HasFailure(); ++turn) {
    std::vector<Number> x = hard_addends(dtype, turn % 8 == 0 ? 60'000 : 300, random);
    x.resize(x.size() / 2 * 2 + 2);
    const std::vector<Number> y = hard_factors(dtype, x, random);
    expect_exact(
        x, y, std::array{core::Layout::flat, core::Layout::rows, core::Layout::columns}[turn % 3]);
    if (op == REDUX_OP_MEAN) continue;
    core::state_of({op, dtype}) == REDUX_DTYPE_EXACT_STATE
        ? expect_exact_states<ExactState>(x, y)
        : expect_exact_states<WideExactState>(x, y);
  }
}

INSTANTIATE_TEST_SUITE_P(
    Gpu, ExactOperators,
    testing::Combine(testing::Values(REDUX_OP_SUM, REDUX_OP_DOT, REDUX_OP_SUMSQ, REDUX_OP_ASUM,
                                     REDUX_OP_MEAN),
                     testing::Values(REDUX_DTYPE_F32, REDUX_DTYPE_F64, REDUX_DTYPE_BF16)));

INSTANTIATE_TEST_SUITE_P(Gpu, ExactSums,
                         testing::Values(core::Strategy::single, core::Strategy::atomic,
                                         core::Strategy::multipass),
                         strategy_name);

}  // namespace
}  // namespace redux::test
