// Rows, columns, segments and views on a GPU.
#include <set>

#include "tests/gpu/shaped_call.hpp"
#include "tuner/search/space.hpp"

namespace redux::test {
namespace {

using core::Layout;

constexpr std::array tiled_layouts = {
    Layout::rows,         Layout::columns,       Layout::segments,    Layout::view_rows,
    Layout::view_columns, Layout::view_segments, Layout::row_segments};

core::Problem family_of(core::Op op, core::Dtype dtype, Layout layout) {
  return core::resolve({op, dtype, REDUX_DTYPE_AUTO, {}, {}, {layout, 1, 0}});
}

class EveryOperatorOnShapes : public GpuTest, public testing::WithParamInterface<core::OpInfo> {};

// The dtypes go round with the operators and the layouts.
TEST_P(EveryOperatorOnShapes, GivesTheRightAnswers) {
  const core::OpInfo& op = GetParam();
  const Library library;
  std::mt19937_64 random(op.id);
  for (const Layout layout : tiled_layouts) {
    std::size_t turn = 3 * op.id + int(layout);
    while (!core::takes(op.id, core::dtypes[turn % core::dtypes.size()].id)) ++turn;
    const core::Op variant = op.can_skip_nan() && turn % 2 == 0 ? core::skipping_nan(op.id) : op.id;
    const core::Problem family =
        family_of(variant, core::dtypes[turn % core::dtypes.size()].id, layout);
    for (int i = 0; i < 16; ++i)
      ASSERT_TRUE(gives_right_answers(library, random_case(family, 100'000, random)));
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, EveryOperatorOnShapes, testing::ValuesIn(core::ops),
                         [](const auto& test) { return std::string(test.param.name); });

class PaddedEdges : public GpuTest, public testing::WithParamInterface<core::Dtype> {};

// Short rows, since they are nearly all edge, and some hold nothing but the padding's own value.
TEST_P(PaddedEdges, ChangeNoAnswer) {
  const core::Config by_groups{.strategy = core::Strategy::rows};
  std::vector<core::Op> ops = {REDUX_OP_ARGMIN, REDUX_OP_ARGMAX};
  if (core::info(GetParam()).is_float()) ops.push_back(core::skipping_nan(REDUX_OP_ARGMAX));
  std::mt19937_64 random(GetParam());
  for (const core::Op op : ops) {
    for (int i = 0; i < 48; ++i) {
      const ShapedCase given = random_case(family_of(op, GetParam(), Layout::rows), 2000, random);
      ASSERT_TRUE(gives_right_answers(library_with(by_groups, {given.problem}), given));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, PaddedEdges,
                         testing::Values(REDUX_DTYPE_F16, REDUX_DTYPE_BF16, REDUX_DTYPE_I8,
                                         REDUX_DTYPE_I16, REDUX_DTYPE_U8, REDUX_DTYPE_U16,
                                         REDUX_DTYPE_BOOL, REDUX_DTYPE_F8E4M3, REDUX_DTYPE_F8E5M2),
                         [](const auto& test) { return std::string(core::info(test.param).name); });

constexpr core::Config scan{.strategy = core::Strategy::segments,
                            .segment_stage = core::SegmentStage::scan};

// Each operator that the scan serves, with every fourth of its dtypes.
std::vector<core::Problem> families_to_scan() {
  std::vector<core::Problem> families;
  for (const core::OpInfo& op : core::ops) {
    for (std::size_t turn = op.id % 4; turn < core::dtypes.size(); turn += 4) {
      if (!core::takes(op.id, core::dtypes[turn].id)) continue;
      const core::Op variant =
          op.can_skip_nan() && turn % 3 == 0 ? core::skipping_nan(op.id) : op.id;
      const core::Problem family = family_of(variant, core::dtypes[turn].id, Layout::segments);
      if (!core::objection(scan, family)) families.push_back(family);
    }
  }
  return families;
}

class ScannedSegments : public GpuTest, public testing::WithParamInterface<core::Problem> {};

TEST_P(ScannedSegments, AreRight) {
  std::mt19937_64 random(GetParam().op);
  core::Config kernel = scan;
  kernel.block_size >>= int(random() % 3);
  for (int i = 0; i < 32; ++i) {
    const ShapedCase given = random_case(GetParam(), 50'000, random);
    ASSERT_TRUE(gives_right_answers(
        library_with(with_random_launch(kernel, random), {given.problem}), given));
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, ScannedSegments, testing::ValuesIn(families_to_scan()),
                         [](const auto& test) {
                           return fmt::format("{}_{}", core::info(test.param.op).name,
                                              core::info(test.param.dtype).name);
                         });

// Each operator, with two of its dtypes.
class GroupedSegments : public GpuTest, public testing::WithParamInterface<core::OpInfo> {};

TEST_P(GroupedSegments, AreRightCapturedOrNot) {
  std::mt19937_64 random(GetParam().id);
  using enum core::Strategy;
  for (const auto strategy : {segment_groups, short_segments, long_segments}) {
    std::size_t turn = random();
    while (!core::takes(GetParam().id, core::dtypes[turn % core::dtypes.size()].id)) ++turn;
    const core::Problem family =
        family_of(GetParam().id, core::dtypes[turn % core::dtypes.size()].id, Layout::segments);
    const core::Config kernel{.strategy = strategy, .block_size = 64 << random() % 3, .unroll = 1};
    for (int i = 0; i < 24; ++i) {
      const ShapedCase given = random_case(family, 400'000, random);
      const core::Config config = with_random_launch(kernel, random);
      ASSERT_TRUE(gives_right_answers(library_with(config, {given.problem}), given, i % 3 == 0))
          << core::describe(config);
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, GroupedSegments, testing::ValuesIn(core::ops),
                         [](const auto& test) { return std::string(test.param.name); });

class RandomShapes : public GpuTest, public testing::WithParamInterface<Layout> {};

TEST_P(RandomShapes, AreRightUnderRandomConfigs) {
  std::mt19937_64 random(1);
  for (const core::Problem& family : {family_of(REDUX_OP_SUM, REDUX_DTYPE_F32, GetParam()),
                                      family_of(REDUX_OP_ARGMAX, REDUX_DTYPE_F16, GetParam())}) {
    const std::vector<core::Config> kernels = tuner::Space(tuner::Effort::normal).kernels(family);
    for (int k = 0; k < 4; ++k) {
      const core::Config kernel = kernels[random() % kernels.size()];
      for (int i = 0; i < 16; ++i) {
        const ShapedCase given = random_case(family, 300'000, random);
        const core::Config config = with_random_launch(kernel, random);
        ASSERT_TRUE(gives_right_answers(library_with(config, {given.problem}), given))
            << core::describe(config);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Gpu, RandomShapes, testing::ValuesIn(tiled_layouts),
                         [](const auto& test) { return std::string(core::info(test.param).name); });

class CrowdedBlocks : public GpuTest {};

// Their totals alone would fill shared memory.
TEST_F(CrowdedBlocks, AreRight) {
  using enum core::Strategy;
  std::mt19937_64 random(1);
  for (const auto& [family, strategy, block_size] :
       {std::tuple(family_of(REDUX_OP_ARGMAX, REDUX_DTYPE_BF16, Layout::columns), columns, 512),
        {family_of(REDUX_OP_STATS, REDUX_DTYPE_I64, Layout::view_rows), view_rows, 1024}}) {
    for (int i = 0; i < 16; ++i) {
      const ShapedCase given = random_case(family, 300'000, random);
      const core::Config config =
          with_random_launch({.strategy = strategy, .block_size = block_size, .unroll = 1}, random);
      ASSERT_TRUE(gives_right_answers(library_with(config, {given.problem}), given))
          << core::describe(config);
    }
  }
}

class RandomViews : public GpuTest {};

TEST_F(RandomViews, AreRightWhateverTheirCanonicalForm) {
  const Library library;
  std::mt19937_64 random(2);
  for (const core::Problem& family : {f32_sum(0), f32_sum(0).in_mode(REDUX_MODE_EXACT),
                                      problem_of(REDUX_OP_ARGMIN, REDUX_DTYPE_I8, 0),
                                      problem_of(REDUX_OP_DOT, REDUX_DTYPE_BF16, 0),
                                      problem_of(REDUX_OP_STATS, REDUX_DTYPE_F16, 0)}) {
    for (int i = 0; i < 100; ++i)
      ASSERT_TRUE(gives_right_answers(library, random_view_case(family, 100'000, random)));
  }
}

TEST_F(RandomViews, MayBeLargerThanTheGpusMemory) {
  constexpr std::int64_t repeats = 60'000;
  constexpr std::int64_t length = 1 << 20;
  const DeviceArray<int> row(std::vector<int>(length, 1));
  row.set(5, 2);
  const DeviceArray<std::int64_t> out(2);
  sum(row.get(), axes({repeats, length}, {0, 1}, {0, 1}), out.get());
  argmax(row.get() + length - 1, axes({repeats, length}, {0, 1}, {0, -1}), nullptr, out.get() + 1);
  EXPECT_THAT(out.read(2), testing::ElementsAre(repeats * (length + 1), length - 6));
}

class ShapedCalls : public GpuTest {};

TEST_F(ShapedCalls, TakeRowsColumnsAndSegmentsOfOneMatrix) {
  const DeviceArray<int> matrix({1, 5, 2, 99, 7, 3, 7, 99});
  const DeviceArray<int> offsets({0, 3, 3, 7});
  const DeviceArray<int> out(3);
  const DeviceArray<std::int64_t> index(3);
  sum(matrix.get(), rows(2, 3, 4), out.get());
  EXPECT_THAT(out.read(3), testing::ElementsAre(8, 17, -1));
  argmax(matrix.get(), columns(2, 3, 4), out.get(), index.get());
  EXPECT_THAT(out.read(3), testing::ElementsAre(7, 5, 7));
  EXPECT_THAT(index.read(3), testing::ElementsAre(1, 0, 1));
  argmin(matrix.get(), segments(offsets.get(), 3, 8), nullptr, index.get());
  EXPECT_THAT(index.read(3), testing::ElementsAre(0, -1, 2));
}

TEST_F(ShapedCalls, RunTheUsersOwnOperator) {
  // The sum, and the last place of an element above 1, which counts on rising indices.
  const Op op = define_operator(R"(struct Operator {
    using Element = float;
    struct Accumulator { float sum; i64 last; };
    static Accumulator identity() { return {0, -1}; }
    static Accumulator fold(Accumulator a, float x, u64 i) { return {a.sum + x, x > 1 ? i64(i) : a.last}; }
    static Accumulator combine(Accumulator a, Accumulator b) { return {a.sum + b.sum, greater(a.last, b.last)}; }
    static float result(Accumulator a) { return a.sum; }
    static i64 index(Accumulator a) { return a.last; }
  };)");
  constexpr std::size_t length = 40'000;
  std::vector<float> numbers(2 * length, 1);
  numbers[7] = 4;
  numbers[length + 30'000] = 9;
  const DeviceArray<float> in(numbers);
  const DeviceArray<unsigned> offsets({0, length, 2 * length});
  for (const auto& [shape, sums, places] :
       {std::tuple(rows(2, length), std::vector<float>{40003, 40008},
                   std::vector<std::int64_t>{7, 30'000}),
        std::tuple(rows(2, 4), std::vector<float>{4, 7}, std::vector<std::int64_t>{-1, 3}),
        std::tuple(segments(offsets.get(), 2, 2 * length), std::vector<float>{40003, 40008},
                   std::vector<std::int64_t>{7, 30'000}),
        std::tuple(columns(length, 2), std::vector<float>{40008, 40003},
                   std::vector<std::int64_t>{35'000, 3})}) {
    const DeviceArray<float> out(2);
    const DeviceArray<std::int64_t> index(2);
    reduce(op, in.get(), shape, out.get(), index.get());
    EXPECT_EQ(out.read(2), sums);
    EXPECT_EQ(index.read(2), places);
  }
}

TEST_F(ShapedCalls, AreCapturedAndSeeEachReplaysOffsets) {
  constexpr int total = 1 << 22;
  const DeviceArray<float> in(total);
  const DeviceArray<int> offsets({0, 5, total});
  const DeviceArray<float> out(4);
  const auto stream = make_stream();
  fill(in.get(), total, 1, stream.get());
  const auto instance = Graph(stream.get(), [&] {
                          sum(in.get(), segments(offsets.get(), 2, total), out.get(), stream.get());
                          sum(in.get(), rows(2, total / 2), out.get() + 2, stream.get());
                        }).instantiate();
  for (const int cut : {5, total - 100'000}) {
    offsets.set(1, cut);
    cuda(cudaDeviceSynchronize());
    cuda(cudaGraphLaunch(instance.get(), stream.get()));
    EXPECT_THAT(out.read(4), testing::ElementsAre(cut, total - cut, total / 2, total / 2));
  }
}

TEST_F(ShapedCalls, OfAPlanServeItsWholeRange) {
  const DeviceArray<float> in(std::vector<float>(300 * 768, 1));
  Problem problem{Op::sum, Dtype::f32, rows(1, 3)};
  problem.up_to = rows(300, 768);
  const Plan plan(problem);
  for (const auto& [height, width] : {std::pair(1, 768), {7, 5}, {300, 768}, {129, 100}}) {
    const DeviceArray<float> out(height);
    plan(in.get(), rows(height, width), out.get());
    EXPECT_EQ(out.read(height), std::vector<float>(height, float(width)));
  }
}

// A captured call joins the parts of its runs in a second pass, and the others in the first.
TEST_F(ShapedCalls, GiveTheSameBitsEveryTimeCapturedOrNot) {
  std::mt19937_64 random(1);
  std::vector<int> cuts = {0};
  while (cuts.back() < 3'000'000)
    cuts.push_back(cuts.back() + int(2e5 / double(1 + random() % 20'000)));
  std::vector<float> numbers(cuts.back());
  for (float& number : numbers) number = std::normal_distribution<float>()(random);
  const DeviceArray<float> in(numbers);
  const DeviceArray<int> offsets(cuts);
  const std::size_t count = cuts.size() - 1;
  const auto stream = make_stream();
  const Shape ragged = redux::segments(offsets.get(), count, numbers.size());
  const core::Shape of_ragged(Layout::segments, count, numbers.size());
  const DeviceArray<int> few(std::vector{0, 7, 1'000'003, 1'000'003, 2'999'999});
  using enum core::Strategy;
  for (const auto& [strategy, shape, tuned] :
       {std::tuple(segments, ragged, of_ragged),
        {segment_groups, ragged, of_ragged},
        {short_segments, ragged, of_ragged},
        {long_segments, redux::segments(few.get(), 4, 3'000'000), {Layout::segments, 4, 3'000'000}},
        {rows, redux::rows(3, 1'000'000), {Layout::rows, 3, 1'000'000}},
        {columns, redux::columns(100'000, 28), {Layout::columns, 1, 100'000, 28}}}) {
    const Library library = library_with({.strategy = strategy}, {f32_sum(0).at(tuned)});
    const DeviceArray<float> out(count);
    const auto call = [&, of = shape] { library.sum(in.get(), of, out.get(), stream.get()); };
    std::set<std::vector<float>> results;
    for (int run = 0; run < 10; ++run) {
      run % 2 == 0
          ? call()
          : cuda(cudaGraphLaunch(Graph(stream.get(), call).instantiate().get(), stream.get()));
      results.insert(out.read(tuned.outputs()));
    }
    EXPECT_EQ(results.size(), 1) << core::info(strategy).name;
  }
}

class LargeShapes : public GpuTest {};

TEST_F(LargeShapes, HaveMoreThan2To32Elements) {
  constexpr std::uint64_t half = (std::uint64_t{1} << 31) + 40;
  const DeviceArray<std::uint8_t> in(2 * half);
  cuda(cudaMemset(in.get(), 0, 2 * half));
  in.set(2 * half - 1, 1);
  const DeviceArray<std::int64_t> offsets({0, 3, 2 * half});
  const DeviceArray<std::int64_t> index(2);
  const auto last_place = [&](const Shape& shape) {
    argmax(in.get(), shape, nullptr, index.get());
    return index.read(2);
  };
  EXPECT_THAT(last_place(rows(2, half)), testing::ElementsAre(0, half - 1));
  EXPECT_THAT(last_place(columns(half, 2)), testing::ElementsAre(0, half - 1));
  EXPECT_THAT(last_place(segments(offsets.get(), 2, 2 * half)),
              testing::ElementsAre(0, 2 * half - 4));

  // And as many results.
  const DeviceArray<std::uint8_t> out(2 * half);
  for (const Shape& shape : {rows(2 * half, 1), columns(1, 2 * half)}) {
    cuda(cudaMemset(out.get(), 7, 2 * half));
    max(in.get(), shape, out.get());
    sum(out.get(), 2 * half, index.get());
    EXPECT_EQ(index[0], 1);
    EXPECT_EQ(out[2 * half - 1], 1);
  }
}

TEST_F(LargeShapes, KeepTheErrorBound) {
  constexpr std::uint64_t length = 100'000'000;
  const DeviceArray<float> in(2 * length);
  fill(in.get(), 2 * length, 0.1F, nullptr);
  const DeviceArray<std::int64_t> offsets({0, length, 2 * length});
  const double exact = length * double(0.1F);
  for (const Shape& shape :
       {rows(2, length), columns(length, 2), segments(offsets.get(), 2, 2 * length)}) {
    const DeviceArray<float> out(2);
    sum(in.get(), shape, out.get());
    EXPECT_THAT(out.read(2), testing::Each(testing::FloatNear(float(exact), float(2e-6 * exact))));
  }
}

}  // namespace
}  // namespace redux::test
