// The templates for rows, columns and segments, run on the host.
#include "templates/ops/arg_extreme.cuh"
#include "templates/ops/bitwise.cuh"
#include "templates/ops/count.cuh"
#include "templates/ops/logsumexp.cuh"
#include "templates/ops/mean.cuh"
#include "templates/ops/norm.cuh"
#include "templates/ops/prod.cuh"
#include "templates/ops/products.cuh"
#include "templates/ops/variance.cuh"
#include "templates/shapes/columns.cuh"
#include "templates/shapes/rows.cuh"
#include "templates/shapes/segments.cuh"
#include "templates/shapes/short_columns.cuh"
#include "templates/shapes/short_rows.cuh"
#include "tests/support/samples.hpp"
#include "tests/support/shaped_cases.hpp"
#include "tests/templates/emulated.hpp"

namespace redux::test {
namespace {

using namespace kernel;
using core::Strategy;

struct Tiled {
  using Pass = void (*)(const TiledArguments&);
  core::Problem family;
  core::Config config;
  Pass first_pass;
  Pass second_pass = nullptr;
};

constexpr int first_turn_to_scan = 6;

template <class T, Strategy strategy, int turn>
struct TiledTuning {
  static constexpr bool has_vectors =
      strategy == Strategy::short_rows || strategy == Strategy::columns;
  static constexpr int block_size = turn % 2 == 0 ? 64 : 128;
  static constexpr int unroll = turn % 3 + 1;
  static constexpr int vector_bytes =
      has_vectors && turn % 2 == 1 ? greater<int>(4, sizeof(T)) : 16;
  static constexpr int elements_per_thread =
      strategy == Strategy::short_rows      ? (turn % 2 + 1) * unroll * vector_bytes / sizeof(T)
      : strategy == Strategy::short_columns ? (turn + 2) * unroll
                                            : 16;
  static constexpr auto load_hint = LoadHint::plain;
  static constexpr auto column_loads = ColumnLoads(strategy == Strategy::columns && turn % 4 == 3);
  static constexpr auto segment_stage = SegmentStage(turn >= first_turn_to_scan);
};

template <class Op, Strategy strategy, int turn>
Tiled tiled(core::Op op, core::Dtype dtype) {
  using T = TiledTuning<typename Op::Element, strategy, turn>;
  using Kernel =
      If<strategy == Strategy::rows, Rows<Op, T>,
         If<strategy == Strategy::short_rows, ShortRows<Op, T>,
            If<strategy == Strategy::columns, Columns<Op, T>,
               If<strategy == Strategy::short_columns, ShortColumns<Op, T>, Segments<Op, T>>>>>;
  Tiled made{
      core::resolve({op, dtype, REDUX_DTYPE_AUTO, {}, {}, {core::info(strategy).layout, 1, 0}}),
      {.strategy = strategy,
       .block_size = T::block_size,
       .elements_per_thread = T::elements_per_thread,
       .unroll = T::unroll,
       .vector_bytes = T::vector_bytes,
       .column_loads = T::column_loads,
       .segment_stage = T::segment_stage},
      Kernel::run};
  if constexpr (requires { Kernel::second_pass; }) made.second_pass = Kernel::second_pass;
  return made;
}

template <class Op, int turn>
void add_every_strategy(std::vector<Tiled>& all, core::Op op, core::Dtype dtype) {
  all.insert(all.end(), {tiled<Op, Strategy::rows, turn>(op, dtype),
                         tiled<Op, Strategy::short_rows, turn>(op, dtype),
                         tiled<Op, Strategy::columns, turn>(op, dtype),
                         tiled<Op, Strategy::short_columns, turn>(op, dtype),
                         tiled<Op, Strategy::segments, turn>(op, dtype)});
}

// Between them, every way in which an operator folds and stores. A GPU tries every operator.
std::vector<Tiled> tiled_kernels() {
  using enum Strategy;
  using core::skipping_nan;
  std::vector<Tiled> all = {
      tiled<Stats<f32, f64, true>, rows, 1>(skipping_nan(REDUX_OP_STATS), REDUX_DTYPE_F32),
      tiled<Variance<f64, f64, false>, segments, 1>(REDUX_OP_VAR, REDUX_DTYPE_F64),
      tiled<MinMax<i8, i8, false>, columns, 1>(REDUX_OP_MINMAX, REDUX_DTYPE_I8),
      tiled<LogSumExp<bf16, f32, true>, columns, 3>(skipping_nan(REDUX_OP_LOGSUMEXP),
                                                    REDUX_DTYPE_BF16),
      tiled<Prod<f32, f64, false>, short_rows, 1>(REDUX_OP_PROD, REDUX_DTYPE_F32),
      tiled<Mean<u8, f64, false>, segments, 0>(REDUX_OP_MEAN, REDUX_DTYPE_U8),
      tiled<Norm<f64, f64, false>, columns, 2>(REDUX_OP_NORM, REDUX_DTYPE_F64),
      tiled<AbsMax<i16, u16, false>, short_rows, 0>(REDUX_OP_ABSMAX, REDUX_DTYPE_I16),
      tiled<BitAnd<u16, u16, false>, rows, 2>(REDUX_OP_BIT_AND, REDUX_DTYPE_U16),
      tiled<All<bool, i64, false>, short_rows, 1>(REDUX_OP_ALL, REDUX_DTYPE_BOOL),
      tiled<ArgMin<i64, i64, false>, columns, 1>(REDUX_OP_ARGMIN, REDUX_DTYPE_I64),
      tiled<ArgMin<bf16, bf16, true>, short_rows, 1>(skipping_nan(REDUX_OP_ARGMIN),
                                                     REDUX_DTYPE_BF16),
      tiled<Widened<f8e5m2, ArgMax<f16, f16, true>>, rows, 0>(skipping_nan(REDUX_OP_ARGMAX),
                                                              REDUX_DTYPE_F8E5M2),
      tiled<ArgMax<u8, u8, false>, rows, 1>(REDUX_OP_ARGMAX, REDUX_DTYPE_U8),
      tiled<ArgMin<bf16, bf16, true>, rows, 0>(skipping_nan(REDUX_OP_ARGMIN), REDUX_DTYPE_BF16),
      tiled<Sum<f32, f32, false>, segments, first_turn_to_scan>(REDUX_OP_SUM, REDUX_DTYPE_F32),
      tiled<ArgMin<i8, i8, false>, segments, first_turn_to_scan + 1>(REDUX_OP_ARGMIN,
                                                                     REDUX_DTYPE_I8),
      tiled<ArgMax<f16, f16, true>, segments, first_turn_to_scan>(skipping_nan(REDUX_OP_ARGMAX),
                                                                  REDUX_DTYPE_F16),
  };
  add_every_strategy<Sum<f32, f32, false>, 0>(all, REDUX_OP_SUM, REDUX_DTYPE_F32);
  add_every_strategy<ArgMax<f16, f16, false>, 4>(all, REDUX_OP_ARGMAX, REDUX_DTYPE_F16);
  add_every_strategy<Dot<i16, i64, false>, 3>(all, REDUX_OP_DOT, REDUX_DTYPE_I16);
  return all;
}

class Shapes : public testing::TestWithParam<Tiled> {
 protected:
  // On a GPU of two SMs. Every array is allocated to its very length, for AddressSanitizer.
  testing::AssertionResult gives_right_answers(const ShapedCase& given,
                                               const core::Config& config) {
    Bytes values = given.blank_values();
    Bytes seconds = given.blank_seconds();
    const core::DtypeInfo& offset = core::info(given.offset_dtype);
    const u8* ends = !given.ends.empty()    ? given.ends.data()
                     : given.begins.empty() ? nullptr
                                            : &given.begins[offset.bytes];
    const core::Buffers buffers{
        given.input.data() + given.skipped,
        values.data(),
        seconds.empty() ? nullptr : seconds.data(),
        given.expected[0].value_dtype,
        given.expected[0].second_dtype(),
        given.other.empty() ? nullptr : given.other.data() + given.other_skipped,
        given.ddof,
        {given.outer_stride,
         given.length_stride,
         {given.begins.data(), ends, u8(offset.bytes), offset.kind == core::Kind::signed_integer}}};
    run(core::geometry(config, given.problem, 2, buffers), buffers);
    return given.is_right(values, seconds) << ", by " << core::describe(config);
  }

  unsigned calls_with_scratch_ = 0;

 private:
  void run(const core::Geometry& layout, const core::Buffers& buffers) {
    Bytes partials(layout.scratch_bytes, 0x7b);
    const bool has_workspace = !partials.empty() && ++calls_with_scratch_ % 3 != 0;
    const core::Scratch scratch{partials.data(), has_workspace ? workspace_.get() : nullptr,
                                has_workspace ? calls_with_scratch_ : 0};
    const TiledArguments arguments = core::arguments_of(layout, buffers, scratch);
    fibers::Launch launch{layout.blocks, unsigned(GetParam().config.block_size), 1 + calls_ % 3,
                          ++calls_};
    EXPECT_TRUE(fibers::run(launch, [&] { GetParam().first_pass(arguments); }));
    launch.blocks = arguments.tiling.second_blocks;
    if (launch.blocks > 0) {
      EXPECT_TRUE(fibers::run(launch, [&] { GetParam().second_pass(arguments); }));
    }
    if (has_workspace) {
      EXPECT_EQ(workspace_->receipt, scratch.receipt);
    }
    EXPECT_EQ(workspace_->state.arrivals, 0);
  }

  std::unique_ptr<Workspace> workspace_ = std::make_unique<Workspace>();
  unsigned calls_ = 0;
};

TEST_P(Shapes, GiveTheRightAnswersOnRandomInput) {
  const Tiled& kernel = GetParam();
  ASSERT_EQ(core::objection(kernel.config, kernel.family), std::nullopt);
  std::mt19937_64 random(testing::UnitTest::GetInstance()->random_seed() *
                             int{testing::FLAGS_gtest_shuffle} +
                         kernel.family.op);
  for (int i = 0; i < 60 || (kernel.second_pass && calls_with_scratch_ < 12); ++i) {
    const ShapedCase given =
        random_case(kernel.family, 24000 / core::info(kernel.family.dtype).bytes, random);
    ASSERT_TRUE(gives_right_answers(given, with_random_launch(kernel.config, random)))
        << ", case " << i;
  }
}

INSTANTIATE_TEST_SUITE_P(Emulated, Shapes, testing::ValuesIn(tiled_kernels()),
                         [](const auto& test) {
                           return fmt::format("{}_{}_{}_{}", core::info(test.param.family.op).name,
                                              core::info(test.param.family.dtype).name,
                                              core::info(test.param.config.strategy).name,
                                              test.index);
                         });

}  // namespace
}  // namespace redux::test
