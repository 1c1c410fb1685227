// The canonical form of views.
#include "runtime/src/problem/view.hpp"

#include <random>

#include "tests/support/samples.hpp"

namespace redux::test {
namespace {

std::string form_of(const std::vector<std::uint64_t>& sizes, const std::vector<int>& axes,
                    const std::vector<std::int64_t>& strides = {},
                    core::Order order = core::Order::any) {
  return core::shape_label(core::canonical_form({sizes, axes, {strides.data()}}, order).shape);
}

TEST(CanonicalForm, IsAPlainLayoutWhereverOneServes) {
  EXPECT_EQ(form_of({4, 1, 6}, {0, 2}), "24");
  EXPECT_EQ(form_of({6, 4}, {0, 1}, {1, 6}), "24");
  EXPECT_EQ(form_of({24}, {0}, {-1}), "24");
  EXPECT_EQ(form_of({6, 4}, {0}, {1, 6}), "rows 4x6");
  EXPECT_EQ(form_of({4, 5}, {1}, {8, -1}), "rows 4x5");
  EXPECT_EQ(form_of({4, 5}, {1}, {0, 1}), "rows 4x5");
  EXPECT_EQ(form_of({2, 3, 4, 5}, {1, 2}), "columns 2x12x5");
  EXPECT_EQ(form_of({}, {}), "1");
  EXPECT_EQ(form_of({3, 0}, {1}), "rows 3x0");
}

TEST(CanonicalForm, IsOtherwiseAViewByItsInnermostDimension) {
  EXPECT_EQ(form_of({32, 256, 56, 56}, {0, 2, 3}), "view_rows 1x32x256x3136");
  EXPECT_EQ(form_of({56, 128, 32, 128}, {1, 3}), "view_rows 56x128x32x128");
  EXPECT_EQ(form_of({8, 5, 7, 16}, {0, 2}), "view_columns 5x56x16");
  EXPECT_EQ(form_of({10}, {0}, {3}), "view_rows 1x1x1x10:spaced");
}

TEST(CanonicalForm, MergesNothingThatWouldChangeAnIndex) {
  EXPECT_EQ(form_of({4, 6}, {0, 1}, {}, core::Order::indexed), "24");
  EXPECT_EQ(form_of({6, 4}, {0, 1}, {1, 6}, core::Order::indexed), "view_rows 1x4x1x6:spaced");
  EXPECT_EQ(form_of({24}, {0}, {-1}, core::Order::indexed), "view_rows 1x1x1x24:spaced");
}

TEST(CanonicalForm, RefusesByName) {
  EXPECT_THAT(
      [] {
        form_of({4, 6}, {1, -1});
      },
      throws_with("axis -1 is named twice in the axes 1, -1"));
  EXPECT_THAT([] { form_of({4, 6}, {2}); }, throws_with("2 dimensions has no axis 2"));
  EXPECT_THAT([] { form_of({}, {0}); }, throws_with("0 dimensions has no axis 0"));
  EXPECT_THAT([] { form_of({4, 6}, {0}, {INT64_MIN, 1}); }, throws_with("beyond any GPU"));
  EXPECT_THAT([] { form_of(std::vector<std::uint64_t>(64, 2), {0}); },
              throws_with("beyond any GPU"));
  EXPECT_THAT([] { form_of(std::vector<std::uint64_t>(65, 1), {0}); }, throws_with("64"));
}

TEST(Divisors, DivideByAMultiplication) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 10'000; ++i) {
    const std::uint64_t value = 1 + (random() >> (12 + random() % 52));
    const std::uint64_t multiple = (random() >> (1 + random() % 63)) / value * value;
    const kernel::Divisor divisor = core::divisor_of(value);
    for (const std::uint64_t number : {multiple, multiple - (multiple > 0 ? 1 : 0)}) {
      ASSERT_EQ(std::uint64_t(__uint128_t{number} * divisor.magic >> (63 + divisor.shift)),
                number / value);
    }
  }
}

}  // namespace
}  // namespace redux::test
