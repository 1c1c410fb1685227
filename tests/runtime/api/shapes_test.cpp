// Rows, columns and segments in the model and through the public interface, over the scripted
// driver.
#include <numeric>
#include <set>

#include "runtime/src/jit/source.hpp"
#include "runtime/src/select/lookup.hpp"
#include "runtime/src/select/policy.hpp"
#include "runtime/src/strategies/strategy.hpp"
#include "runtime/src/system/files.hpp"
#include "tests/runtime/api/api_test.hpp"
#include "tuner/deploy/required_kernels.hpp"
#include "tuner/parse/workload.hpp"

namespace redux::test {
namespace {

using core::Layout;
using testing::ElementsAre;

core::Problem sum_of(const core::Shape& shape) { return f32_sum(0).at(shape); }

TEST(ShapeLabels, ReadBackAndTakeNothingElse) {
  for (const core::Shape& shape :
       {core::axis_shape(32, 768, 1), core::axis_shape(1, 768, 32), core::axis_shape(8, 128, 768),
        core::Shape(Layout::columns, 1, 5, 1),
        core::Shape(Layout::segments, 10, 1000, 1, core::Lengths::power_law)}) {
    EXPECT_EQ(core::from_record(core::to_record(sum_of(shape))), sum_of(shape))
        << core::shape_label(shape);
  }
  EXPECT_EQ(core::shape_label(core::axis_shape(1, 768, 32)), "columns 768x32");
  for (const char* label :
       {"rows 32", "rows 32x768 ", "rows 32x-768", "diagonals 4x4", "segments 4:16:zipf", "16"}) {
    EXPECT_EQ(core::shape_labelled(label), std::nullopt) << label;
  }
  db::Problem record = core::to_record(sum_of(core::axis_shape(4, 4, 1)));
  record.size = 17;
  EXPECT_EQ(core::from_record(record), std::nullopt);
}

class ShapeLookup : public testing::Test {
 protected:
  void add(const core::Shape& shape, const core::Config& config) {
    ASSERT_EQ(catalog.add("table", {{winner_of(sum_of(shape), config)}, {}}), 0);
  }

  core::Choice choose(const core::Shape& shape) {
    return core::Lookup(catalog, sum_of(shape).family(), h100()).choose(shape);
  }

  std::string lender_to(const core::Shape& shape) {
    const core::Choice choice = choose(shape);
    return choice.entry ? core::shape_label(choice.entry->shape) : "the rule";
  }

  core::Catalog catalog;
};

TEST_F(ShapeLookup, WeighsTheRowsLengthAndTheSize) {
  add(core::axis_shape(1000, 512, 1), {.strategy = core::Strategy::rows});
  add(core::axis_shape(100, 1024, 1), {.strategy = core::Strategy::rows});
  add(core::axis_shape(9000, 1024, 1), {.strategy = core::Strategy::rows});
  EXPECT_EQ(lender_to(core::axis_shape(200, 1024, 1)), "rows 100x1024");
  EXPECT_EQ(lender_to(core::axis_shape(900, 1024, 1)), "rows 1000x512");
  EXPECT_EQ(lender_to(core::axis_shape(3000, 1024, 1)), "rows 9000x1024");
  EXPECT_EQ(choose(core::axis_shape(1000, 1024, 1)).match, REDUX_MATCH_NEAREST_SHAPE);
  EXPECT_EQ(choose(core::axis_shape(100, 1024, 1)).match, REDUX_MATCH_SAME_SHAPE);
  for (const core::Shape& far : {core::axis_shape(1, 1024, 1), core::axis_shape(100'000, 8, 1),
                                 core::axis_shape(1, 1024, 100), core::Shape(102'400)}) {
    EXPECT_EQ(lender_to(far), "the rule") << core::shape_label(far);
  }
}

TEST_F(ShapeLookup, LendsNoKernelThatWouldTakeItsSlowPath) {
  add(core::axis_shape(1000, 4, 1), {.strategy = core::Strategy::short_rows});
  add(core::axis_shape(1, 1000, 64), {.strategy = core::Strategy::columns});
  EXPECT_EQ(lender_to(core::axis_shape(1000, 3, 1)), "rows 1000x4");
  EXPECT_EQ(lender_to(core::axis_shape(1000, 5, 1)), "the rule");
  EXPECT_EQ(lender_to(core::axis_shape(1, 1000, 68)), "columns 1000x64");
  EXPECT_EQ(lender_to(core::axis_shape(1, 1000, 65)), "the rule");
}

TEST_F(ShapeLookup, LendsTheScanOnlyToMuchTheSameSegments) {
  add({Layout::segments, 100'000, 800'000},
      {.strategy = core::Strategy::segments, .segment_stage = core::SegmentStage::scan});
  EXPECT_EQ(lender_to({Layout::segments, 110'000, 1'000'000}), "segments 100000:800000:uniform");
  EXPECT_EQ(lender_to({Layout::segments, 300'000, 600'000}), "the rule");
  EXPECT_EQ(lender_to({Layout::segments, 25'000, 200'000}), "the rule");
  add({Layout::keys, 100, 800'000}, {.strategy = core::Strategy::keys});
  EXPECT_EQ(lender_to({Layout::keys, 800'000, 800'000}), "keys 100:800000:uniform");
}

TEST_F(ShapeLookup, LendsTheScanFurtherWhereATunedWinnerIsDemanded) {
  add({Layout::segments, 100'000, 800'000},
      {.strategy = core::Strategy::segments, .segment_stage = core::SegmentStage::scan});
  const core::Shape shape(Layout::segments, 300'000, 600'000);
  const core::Lookup lookup(catalog, sum_of(shape).family(), h100());
  EXPECT_EQ(core::Policy{.demand = REDUX_DEMAND_TUNED}.choose(lookup, shape, {}).match,
            REDUX_MATCH_NEAREST_SHAPE);
}

TEST_F(ShapeLookup, GivesASmallerInputAsManyBlocks) {
  add(core::axis_shape(1, 32768, 1024), {.strategy = core::Strategy::columns, .batches = 32});
  EXPECT_EQ(choose(core::axis_shape(1, 32768, 1024)).config.batches, 32);
  EXPECT_EQ(choose(core::axis_shape(1, 65536, 1024)).config.batches, 32);
  EXPECT_EQ(choose(core::axis_shape(1, 32768, 128)).config.batches, 4);
}

TEST_F(ShapeLookup, MatchesSegmentsWhateverLengthsTheyWereTunedWith) {
  add({Layout::segments, 100, 10'000, 1, core::Lengths::power_law},
      {.strategy = core::Strategy::segments});
  EXPECT_EQ(choose({Layout::segments, 100, 10'000}).match, REDUX_MATCH_SAME_SHAPE);
}

TEST_F(ShapeLookup, PrefersSegmentsThatWereTunedWithNamedLengths) {
  add({Layout::segments, 100, 10'000}, {.strategy = core::Strategy::segments});
  add({Layout::segments, 100, 10'000, 1, core::Lengths::power_law},
      {.strategy = core::Strategy::segments});
  EXPECT_EQ(lender_to({Layout::segments, 100, 10'000}), "segments 100:10000:power_law");
}

TEST(ShapeRule, IsValidAndHasAllItsKernelsInAnExport) {
  for (const core::OpInfo& op : core::ops) {
    for (const core::Dtype dtype :
         {REDUX_DTYPE_I8, REDUX_DTYPE_F16, REDUX_DTYPE_U32, REDUX_DTYPE_F64}) {
      for (const Layout layout : {Layout::rows, Layout::columns, Layout::segments}) {
        if (!core::takes(op.id, dtype)) continue;
        const core::Problem family = problem_of(op.id, dtype, 0).at({layout, 1, 0});
        const tuner::RequiredKernels needs = tuner::required_kernels({}, {{family, 80}});
        for (const std::uint64_t length : {0, 1, 3, 7, 9, 12, 17, 100, 50'000}) {
          for (const std::uint64_t count : {1, 3, 48, 1001, 1 << 24}) {
            const core::Problem problem =
                family.at(layout == Layout::columns ? core::Shape(layout, 2, length, count)
                                                    : core::Shape(layout, count, length));
            const core::Config config = core::built_in_rule(problem, {.arch = 80});
            ASSERT_EQ(core::objection(config, problem), std::nullopt) << core::describe(problem);
            ASSERT_TRUE(needs.contains({core::kernel_name(problem, config), 80}))
                << core::describe(problem);
            ASSERT_EQ(core::family_of_kernel(core::kernel_name(problem, config)), family);
          }
        }
      }
    }
  }
}

class ShapedApi : public Api {
 protected:
  void SetUp() override {
    std::iota(input, input + size, 0.0F);
    std::ranges::copy(std::array{0, 2, 2, 5}, offsets);
  }

  std::vector<float> results(std::size_t count) const { return {out, out + count}; }

  int* offsets = on_device<int>(4);
  float* out = on_device<float>(size);
};

TEST_F(ShapedApi, PassesEachShapeOn) {
  sum(input, rows(2, 3), out);
  EXPECT_THAT(results(2), ElementsAre(3, 12));
  sum(input, rows(2, 3, 10), out);
  EXPECT_THAT(results(2), ElementsAre(3, 33));
  sum(input, columns(2, 3, 10), out);
  EXPECT_THAT(results(3), ElementsAre(10, 12, 14));
  sum(input, columns(3, 1, 10), out);
  EXPECT_THAT(results(1), ElementsAre(30));
  sum(input, axis(2, 2, 2), out);
  EXPECT_THAT(results(4), ElementsAre(2, 4, 10, 12));
  sum(input, segments(offsets, 3, 5), out);
  EXPECT_THAT(results(3), ElementsAre(1, 0, 9));
  sum(input, segments(offsets, offsets + 2, 2, 5), out);
  EXPECT_THAT(results(2), ElementsAre(1, 9));
}

TEST(Shapes, CountTheirResults) {
  EXPECT_THAT((std::array{Shape(9).results(), rows(2, 3).results(), columns(2, 3).results(),
                          axis(2, 3, 5).results(), segments(7, 100).results()}),
              ElementsAre(1, 2, 3, 10, 7));
}

TEST_F(ShapedApi, KeepsManyAlternatingShapesApart) {
  for (int round = 0; round < 2; ++round) {
    for (int width = 1; width <= 100; ++width) {
      sum(input, rows(2, 100 + width), out);
      ASSERT_EQ(out[0], (100 + width) * (99 + width) / 2);
    }
  }
}

TEST_F(ShapedApi, SucceedsWithNoResultsOrNoElements) {
  const float* nothing = nullptr;
  for (const Shape& shape :
       {rows(0, 5), columns(5, 0), segments(static_cast<int*>(nullptr), 0, 0)}) {
    EXPECT_NO_THROW(sum(nothing, shape, nullptr));
  }
  prod(nothing, rows(2, 0), out);
  EXPECT_THAT(results(2), ElementsAre(1, 1));
}

TEST_F(ShapedApi, RefusesABadShapeByItsCause) {
  const auto refuses = [&](const Shape& shape, const std::string& words) {
    EXPECT_THAT([&] { sum(input, shape, out); }, throws_with<Error>(words));
  };
  constexpr std::uint64_t huge = std::uint64_t{1} << 32;
  refuses(rows(huge, huge), "the shape rows 4294967296x4294967296 is beyond any GPU");
  refuses(axis(huge, 0, huge), "beyond any GPU");
  refuses(rows(std::uint64_t(-1), 0), "was a negative number passed?");
  refuses(segments(offsets, 3, std::uint64_t(-5)), "was a negative number passed?");
  refuses(rows(4, 10, 9), "a pitch of 9 is shorter than the 10 elements");
  refuses(columns(4, 10, 9), "a pitch of 9 is shorter than the 10 elements");
  refuses(axis(2, 3, 4, 11), "a pitch of 11 is shorter than the 12 elements");
  refuses(rows(4, 10, std::uint64_t(-10)), "a pitch of 18446744073709551606 is beyond any GPU");
  refuses(segments(3, 5), "the offsets of 3 segments are null");
  EXPECT_THAT([&] { segments<int>(offsets, nullptr, 3, 5); }, throws_with<Error>("ends are null"));
  redux_shape c = *segments(offsets, 3, 5).handle();
  c.outer_stride = 8;
  refuses(Shape(c), "a shape of layout REDUX_LAYOUT_SEGMENTS has no outer_stride");
  c.layout = REDUX_LAYOUT_FLAT;
  refuses(Shape(c), "a shape of layout REDUX_LAYOUT_FLAT has no outer");
  const std::array on_host = {0, 1};
  refuses(segments(on_host.data(), 1, 5), "ordinary host memory");
  EXPECT_THAT([&] { argmax(input, rows(1, huge), nullptr, offsets); },
              throws_with<Error>("may not fit in i32"));
}

TEST(ShapeSizes, AreWholeNumbersOfAnyType) {
  EXPECT_EQ(Shape(1e6).handle()->length, 1'000'000);
  EXPECT_EQ(rows(4e3F, short{8}).results(), 4000);
  const auto is_refused = throws_with<Error>("must be a whole number and not negative");
  for (const double bad : {3.7, -1.0, -0.5, 1e30, double(NAN)}) {
    EXPECT_THAT([&] { return Shape(bad); }, is_refused) << bad;
    EXPECT_THAT([&] { return columns(2, bad); }, is_refused) << bad;
  }
  EXPECT_THAT([] { return Shape(-1); }, is_refused);
  EXPECT_THAT([] { return rows(4, 10, -10); }, is_refused);
  EXPECT_THAT([] { return axis(2, 3, -4L); }, is_refused);
  EXPECT_THAT([] { return segments(-3, 5); }, is_refused);
}

TEST_F(ShapedApi, PlansOverARangeNeedNothingMoreToRun) {
  problem.shape = rows(1, 2);
  problem.up_to = rows(20, 50);
  const Plan plan = Library().plan(problem);
  const ScopedVariable no_loading("FAKE_CUDA", "unloadable=redux");
  for (const auto& [height, width] : {std::pair(1, 2), {20, 50}, {3, 5}, {7, 9}, {19, 33}}) {
    plan(input, rows(height, width), out);
    EXPECT_EQ(out[height - 1], width * (2 * height * width - width - 1) / 2);
  }
  EXPECT_THAT([&] { plan(input, rows(21, 4), out); },
              throws_with<Error>("the plan is for rows 1x2 up to rows 20x50, not for rows 21x4"));
  EXPECT_THAT([&] { plan(input, columns(2, 4), out); }, throws_with<Error>("not for columns 2x4"));
  EXPECT_THAT([&] { plan(input, out); }, throws_with<Error>("give each run its shape"));
  EXPECT_NO_THROW(plan(input, rows(0, 4), out));
  problem.up_to = rows(20, 1);
  EXPECT_THAT([&] { Plan{problem}; }, throws_with<Error>("let no dimension shrink"));
}

TEST_F(ShapedApi, PlansOverWidthsHaveAKernelForUnalignedOnes) {
  problem.shape = columns(9, 4);
  problem.up_to = columns(9, 64);
  const Plan plan = Library({}, {.isolated = true}).plan(problem);
  const ScopedVariable broken("FAKE_CUDA", "mute=_wide");
  plan(input, columns(9, 51), out);
  EXPECT_EQ(out[0], 36 * 51);
}

TEST_F(ShapedApi, PlansOverARangeRecordItsEndsAndWhatIsRun) {
  const ScopedVariable record("REDUX_RECORD", folder / "calls.csv");
  problem.shape = rows(1, 20);
  problem.up_to = rows(40, 20);
  Library().plan(problem)(input, rows(7, 20), out);
  std::vector<std::string> shapes;
  for (const core::Problem& recorded :
       tuner::parse_workload(core::read_file(folder / "calls.csv").value(), {}, {}).problems) {
    shapes.push_back(core::shape_label(recorded.shape));
  }
  EXPECT_THAT(shapes, ElementsAre("rows 1x20", "rows 7x20", "rows 40x20"));
}

TEST_F(ShapedApi, PlansOverARangeHoldEachRunToTheDemand) {
  db::Table table;
  for (const int height : {4, 6, 24}) {
    table.winners.push_back(winner_of(sum_of(core::axis_shape(height, 20, 1)),
                                      {.strategy = core::Strategy::rows},
                                      core::gpus().front().model));
  }
  write_table(folder / "t.db", table);
  problem.shape = rows(4, 20);
  problem.up_to = rows(24, 20);
  const Plan plan = Library({folder / "t.db"}, {.demand = Demand::same_shape}).plan(problem);
  EXPECT_NO_THROW(plan(input, rows(6, 20), out));
  EXPECT_THAT([&] { plan(input, rows(8, 20), out); },
              throws_with<Error>("at rows 8x20 has no same_shape match"));
}

TEST_F(ShapedApi, PlansTakeSizesALoneColumnAndNewOffsets) {
  problem.shape = 0;
  problem.up_to = size;
  Plan{problem}(input, 4, out);
  EXPECT_EQ(out[0], 6);
  problem.shape = columns(3, 1);
  problem.up_to = columns(3, 8);
  Plan{problem}(input, columns(3, 1), out);
  EXPECT_EQ(out[0], 3);
  Plan({Op::sum, Dtype::f32, segments(3, 5)})(input, segments(offsets, 3, 5), out);
  EXPECT_THAT(results(3), ElementsAre(1, 0, 9));
}

}  // namespace
}  // namespace redux::test
