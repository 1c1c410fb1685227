// Mode invariant on a GPU, against the host's tree. tests/python has lists, keys and batches.
#include "tests/gpu/shaped_call.hpp"
#include "tuner/search/space.hpp"

namespace redux::test {
namespace {

using core::Layout;

constexpr std::array tree_layouts = {
    Layout::flat,      Layout::rows,         Layout::columns,       Layout::segments,
    Layout::view_rows, Layout::view_columns, Layout::view_segments, Layout::row_segments};

core::Problem invariant(core::Op op, core::Dtype dtype, Layout layout) {
  return problem_of(op, dtype, 0, REDUX_MODE_INVARIANT).at({layout, 1, 0});
}

std::vector<ShapedCase> cases_of(const core::Problem& family, std::mt19937_64& random) {
  std::vector<ShapedCase> cases;
  while (cases.size() < 24) cases.push_back(random_case(family, 100'000, random));
  for (std::uint64_t power = 2; family.shape.layout == Layout::flat && power <= 1 << 18;
       power *= 2) {
    for (const std::uint64_t length : {power - 1, power, power + 1})
      cases.push_back(flat_case(family, length, random));
  }
  return cases;
}

class EveryTreeKernel : public GpuTest,
                        public testing::WithParamInterface<std::tuple<Layout, int>> {};

TEST_P(EveryTreeKernel, GivesTheHostsBitsCapturedOrNot) {
  const auto [layout, block_size] = GetParam();
  const core::Problem family = invariant(REDUX_OP_SUM, REDUX_DTYPE_F32, layout);
  std::mt19937_64 random(block_size);
  const std::vector<ShapedCase> cases = cases_of(family, random);
  std::vector<core::Problem> problems(cases.size());
  std::ranges::transform(cases, problems.begin(), &ShapedCase::problem);

  tuner::Space space(tuner::Effort::exhaustive);
  space.narrow("block_size", {block_size});
  space.narrow("threads_per_sm", {0});
  ASSERT_THAT(space.kernels(family), testing::SizeIs(testing::Ge(4)));
  for (const core::Config& kernel : space.kernels(family)) {
    const core::Config config = with_random_launch(kernel, random);
    const Library library = library_with(config, problems);
    for (const ShapedCase& given : cases)
      ASSERT_TRUE(gives_right_answers(library, given, /*is_captured=*/random() % 2 == 0))
          << core::describe(config);
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, EveryTreeKernel,
                         testing::Combine(testing::ValuesIn(tree_layouts),
                                          testing::Values(64, 128, 256, 512, 1024)),
                         [](const auto& test) {
                           return fmt::format("{}_{}", core::info(std::get<0>(test.param)).name,
                                              std::get<1>(test.param));
                         });

class EveryTreeOperator : public GpuTest, public testing::WithParamInterface<core::Op> {};

// The dtypes go round with the operators and the layouts.
TEST_P(EveryTreeOperator, GivesTheHostsBits) {
  constexpr std::array floats = {REDUX_DTYPE_F32, REDUX_DTYPE_F64, REDUX_DTYPE_BF16,
                                 REDUX_DTYPE_F16, REDUX_DTYPE_F8E4M3};
  const Library library;
  std::mt19937_64 random(GetParam());
  for (const Layout layout : tree_layouts) {
    const std::size_t turn = int(GetParam()) + int(layout);
    const core::Problem family =
        invariant(turn % 2 == 0 ? core::skipping_nan(GetParam()) : GetParam(),
                  floats[turn % floats.size()], layout);
    for (int i = 0; i < 12; ++i)
      ASSERT_TRUE(gives_right_answers(library, random_case(family, 100'000, random), i % 3 == 0));
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, EveryTreeOperator,
                         testing::Values(REDUX_OP_SUM, REDUX_OP_PROD, REDUX_OP_ASUM, REDUX_OP_SUMSQ,
                                         REDUX_OP_NORM, REDUX_OP_DOT, REDUX_OP_MEAN, REDUX_OP_VAR,
                                         REDUX_OP_STD, REDUX_OP_LOGSUMEXP, REDUX_OP_STATS),
                         [](const auto& test) { return std::string(core::info(test.param).name); });

class LongTrees : public GpuTest {};

// The tree of a power of two of equal numbers is exact.
TEST_F(LongTrees, HaveMoreThan2To32Elements) {
  constexpr std::uint64_t size = std::uint64_t{3} << 31;
  const DeviceArray<std::uint8_t> in(size);
  cuda(cudaMemset(in.get(), 0x3f, size));
  cuda(cudaDeviceSynchronize());
  const auto each = float(tuner::decode(REDUX_DTYPE_F8E4M3, 0x3f));
  const DeviceArray<std::int64_t> offsets({0, size / 3, size});
  const DeviceArray<float> out(2);
  const auto sums = [&](const Shape& shape) {
    const auto stream = make_stream();
    const auto call = [&] {
      sum({in.get(), Dtype::f8e4m3}, shape, out.get(), stream.get(), Mode::invariant);
    };
    call();
    std::vector direct = out.read(2);
    out.set(0, 0);
    cuda(cudaDeviceSynchronize());
    cuda(cudaGraphLaunch(Graph(stream.get(), call).instantiate().get(), stream.get()));
    EXPECT_EQ(out[0], direct[0]);
    return direct;
  };
  EXPECT_EQ(sums(size)[0], each * 0x3p31F);
  EXPECT_THAT(sums(rows(2, size / 2)), testing::Each(each * 0x3p30F));
  EXPECT_THAT(sums(columns(size / 2, 2)), testing::Each(each * 0x3p30F));
  EXPECT_THAT(sums(segments(offsets.get(), 2, size)),
              testing::ElementsAre(each * 0x1p31F, each * 0x1p32F));
}

}  // namespace
}  // namespace redux::test
