// Right answers on a GPU, for every operator, dtype and strategy.
#include <cmath>
#include <future>
#include <numeric>
#include <random>
#include <set>

#include "runtime/src/scratch/workspace.hpp"
#include "tests/gpu/gpu_test.hpp"
#include "tests/support/cases.hpp"
#include "tuner/search/compile_pool.hpp"

namespace redux::test {
namespace {

using core::Strategy;

// Goes through the values of every tunable as `turn` rises.
core::Config varied_config(const core::Problem& problem, Strategy strategy, int turn) {
  core::Config config = config_of(strategy, std::array{64, 96, 256, 1024}.at(turn % 4));
  config.unroll = std::array{1, 2, 3, 4, 8}.at(turn / 2 % 5);
  config.vector_bytes =
      std::max(core::info(problem.dtype).bytes, std::array{16, 4, 16, 8, 16, 16, 16}.at(turn % 7));
  config.elements_per_thread = config.batch_elements(problem.dtype) * (1 + turn / 3 % 2);
  config.load_hint = core::LoadHint(turn % 3);
  config.block_stage = core::BlockStage(turn / 4 % 2 == 1 &&
                                        config.block_size * problem.partial_bytes() <= 48 << 10);
  config.prefetch_tiles = turn % 3;
  config.sweep = core::Direction(turn / 3 % 2);
  if (strategy == Strategy::atomic && problem.has_native_atomic()) {
    config.atomic_scope = core::AtomicScope(turn % 2);
  }
  return config;
}

class Values : public GpuTest, public testing::WithParamInterface<core::DtypeInfo> {};

struct Trial {
  core::Problem problem;
  std::future<std::vector<Case>> cases;
  std::vector<std::pair<core::Config, tuner::FutureCubin>> kernels;
};

// The first five operators meet every strategy. The rest, and those that skip NaN, take turns.
std::vector<Trial> trials_for(const core::DtypeInfo& dtype, tuner::CompilePool& pool) {
  std::vector<Trial> trials;
  int turn = dtype.id;
  const auto add = [&](core::Op op, int strategies, core::Dtype accumulator = REDUX_DTYPE_AUTO) {
    const core::Problem problem = core::resolve({op, dtype.id, accumulator, REDUX_MODE_FAST});
    Trial& trial = trials.emplace_back(
        Trial{problem, std::async(std::launch::async, cases_for, problem, 20'003)});
    for (int i = 0; i < strategies; ++i) {
      ++turn;
      const core::Config config = varied_config(problem, core::strategies().at(turn % 5).id, turn);
      EXPECT_EQ(core::objection(config, problem), std::nullopt);
      trial.kernels.emplace_back(config,
                                 pool.submit(problem, config, core::gpus().front().model.arch));
    }
  };
  for (const core::OpInfo& op : core::ops) {
    if (core::takes(op.id, dtype.id)) add(op.id, op.id <= REDUX_OP_ARGMAX ? 5 : 2);
    if (op.can_skip_nan() && dtype.is_float()) add(core::skipping_nan(op.id), 1);
    if (op.arithmetic <= core::Arithmetic::products && !dtype.is_float())
      add(op.id, 1, REDUX_DTYPE_F64);
  }
  return trials;
}

// It ends where its allocation does, so that the sanitizer sees any read past it.
class Uploaded {
 public:
  Uploaded(const std::vector<std::uint8_t>& bytes, std::size_t skipped)
      : memory_(skipped + bytes.size()), data_(memory_.get() + skipped) {
    cuda(cudaMemcpy(data_, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
  }

  const void* data() const { return data_; }

 private:
  DeviceArray<char> memory_;
  char* data_;
};

TEST_P(Values, AreRightUnderEveryStrategy) {
  const core::Gpu& gpu = core::gpus().front();
  const std::size_t width = GetParam().bytes;
  tuner::CompilePool pool;
  // One workspace, over garbage, serves one strategy after another.
  const DeviceArray<char> memory(core::Workspace::bytes);
  core::Workspace workspace(memory.get(), nullptr);
  const DeviceArray<tuner::Answer> answer;
  for (auto& [problem, cases, kernels] : trials_for(GetParam(), pool)) {
    std::vector<core::Kernel> loaded;
    loaded.reserve(kernels.size());
    for (const auto& [config, cubin] : kernels)
      loaded.push_back(core::load_kernel(problem, config, cubin.get().image));
    for (const Case& given : cases.get()) {
      const Uploaded input(given.bytes, given.offset * width);
      const Uploaded other(given.other_bytes, given.other_offset * width);
      const Expected& expected = given.expected;
      const core::Reduction reduction{
          given.problem,
          {input.data(), other.data()},
          {{{answer.get(), expected.value_dtype},
            {expected.words.size() == 2 ? answer.get()->data() + 1 : nullptr,
             expected.second_dtype()}}},
          given.ddof};
      for (std::size_t i = 0; i < kernels.size(); ++i) {
        answer.set(0, expected.poison());
        core::launch(loaded[i], kernels[i].first, reduction, workspace.scratch(), {gpu, nullptr});
        EXPECT_TRUE(is_right(given, answer[0])) << core::describe(kernels[i].first);
      }
    }
  }
  const auto state = reinterpret_cast<char*>(workspace.scratch().state) - memory.get();
  EXPECT_EQ(std::ranges::count(memory.read(sizeof(kernel::State), state), 0),
            sizeof(kernel::State));
}

INSTANTIATE_TEST_SUITE_P(Gpu, Values, testing::ValuesIn(core::dtypes),
                         [](const auto& test) { return std::string(test.param.name); });

class LargeInputs : public GpuTest, public testing::WithParamInterface<Strategy> {
 protected:
  static Library library_for(const std::vector<core::Problem>& problems) {
    return library_with(config_of(GetParam(), 1024), problems);
  }
};

TEST_P(LargeInputs, IndicesPass32Bits) {
  const std::uint64_t size = (std::uint64_t{1} << 32) + 5;
  const Library library = library_for({problem_of(REDUX_OP_MAX, REDUX_DTYPE_U8, size),
                                       problem_of(REDUX_OP_ARGMAX, REDUX_DTYPE_U8, size),
                                       problem_of(REDUX_OP_SUM, REDUX_DTYPE_U8, size)});
  const DeviceArray<std::uint8_t> input(size);
  const DeviceArray<std::uint8_t> value;
  const DeviceArray<std::int64_t> wide;
  library.sum(input.get(), size, wide.get());
  EXPECT_EQ(wide[0], 255 * size);

  cuda(cudaMemset(input.get(), 0, size));
  input.set(size - 1, 1);
  library.max(input.get(), size, value.get());
  EXPECT_EQ(value[0], 1);
  for (const std::uint64_t place : {size - 1, size - 6}) {  // in the tail, then in the body
    input.set(place, 1);
    library.argmax(input.get(), size, nullptr, wide.get());
    EXPECT_EQ(wide[0], place);
  }
}

TEST_P(LargeInputs, ABillionTenthsKeepTheErrorBound) {
  const std::uint64_t size = 1'000'000'000;
  const DeviceArray<float> input(size);
  const DeviceArray<float> total;
  fill(input.get(), size, 0.1F, cudaStreamLegacy);
  library_for({f32_sum(size).in_mode(REDUX_MODE_FAST)})
      .sum(input.get(), size, total.get(), nullptr, Mode::fast);
  EXPECT_NEAR(total[0], 100000001.49, 200);
}

TEST_P(LargeInputs, OneElementIsFoundAtEitherEnd) {
  const std::uint64_t size = (1 << 26) + 3;
  const Library library = library_for(
      {f32_sum(size).in_mode(REDUX_MODE_FAST), problem_of(REDUX_OP_ARGMAX, REDUX_DTYPE_F32, size)});
  const DeviceArray<float> memory(size + 1);
  const DeviceArray<float> total;
  const DeviceArray<std::int32_t> index;
  cuda(cudaMemset(memory.get() + 1, 0, size * sizeof(float)));
  for (std::uint64_t i = 0; i < 200; ++i) {
    const std::uint64_t place = i < 100 ? i : size - 200 + i;
    memory.set(1 + place, 1);
    library.sum(memory.get() + 1, size, total.get(), nullptr, Mode::fast);
    library.argmax(memory.get() + 1, size, nullptr, index.get());
    ASSERT_EQ(total[0], 1);
    ASSERT_EQ(index[0], place);
    memory.set(1 + place, 0);
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, LargeInputs, every_strategy(), strategy_name);

using OneLiners = GpuTest;

TEST_F(OneLiners, PickTheirDtypesFromThePointers) {
  const DeviceArray<int> quarters(std::vector<int>(4, 1 << 30));
  const DeviceArray<long long> wide;
  sum(quarters.get(), 4, wide.get());
  EXPECT_EQ(wide[0], 1LL << 32);

  std::vector<std::uint8_t> ramp(256);
  std::iota(ramp.begin(), ramp.end(), 0);
  const DeviceArray<int> narrow;
  sum(DeviceArray(ramp).get(), 256, narrow.get());
  EXPECT_EQ(narrow[0], 32640);

  const DeviceArray<float> floats({0x1p24F, 1, 1, -3});
  const DeviceArray<double> precise;
  sum(floats.get(), 4, precise.get());
  EXPECT_EQ(precise[0], 0x1p24 - 1);
  min(floats.get(), 4, precise.get());
  EXPECT_EQ(precise[0], -3);

  const DeviceArray<std::int64_t> ties({2, 3, 0, 3, 3});
  argmax(ties.get(), 5, wide.get(), narrow.get());
  EXPECT_EQ(wide[0], 3);
  EXPECT_EQ(narrow[0], 1);

  const DeviceArray<std::uint16_t> halves({0x3c00, 0x4000, 0x4200});  // 1, 2, 3
  const DeviceArray<std::uint16_t> half;
  sum(reinterpret_cast<__half*>(halves.get()), 3, reinterpret_cast<__half*>(half.get()));
  EXPECT_EQ(half[0], 0x4600);
}

TEST_F(OneLiners, TakeANullInputOfNoElements) {
  const float* nothing = nullptr;
  const DeviceArray<float> value;
  const DeviceArray<int> index;
  sum(nothing, 0, value.get());
  EXPECT_EQ(value[0], 0);
  argmin(nothing, 0, value.get(), index.get());
  EXPECT_EQ(value[0], INFINITY);
  EXPECT_EQ(index[0], -1);
}

}  // namespace
}  // namespace redux::test
