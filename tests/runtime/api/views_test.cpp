// redux::axes, through the public interface.
#include <numeric>

#include "tests/runtime/api/api_test.hpp"

namespace redux::test {
namespace {

using testing::ElementsAre;

class Views : public Api {
 protected:
  void SetUp() override { std::iota(input, input + size, 0.0F); }

  float* out = on_device<float>(6);
  std::int64_t* index = on_device<std::int64_t>(6);
};

TEST_F(Views, ReduceAnyAxesIntoAnyStrides) {
  sum(input, axes({2, 3, 4}, {0, 2}), out);
  EXPECT_THAT(std::vector(out, out + 3), ElementsAre(60, 92, 124));
  std::fill_n(out, 6, -1);
  sum(input, axes({2, 3, 4}, {0, -1}, {}, {-2}), out + 4);
  EXPECT_THAT(std::vector(out, out + 6), ElementsAre(124, -1, 92, -1, 60, -1));
  EXPECT_EQ(axes({2, 3, 4}, {0, -1}).results(), 3);
}

TEST_F(Views, CountAnIndexInTheirOwnOrder) {
  input[1] = input[4] = 99;  // a matrix of (2, 3), whose transpose meets the second of these first
  argmax(input, axes({3, 2}, {0, 1}, {1, 3}), out, index);
  EXPECT_EQ(index[0], 2);
  argmax(input + 5, axes({6}, {0}, {-1}), out, index);
  EXPECT_EQ(index[0], 1);
}

TEST_F(Views, ServeAPlanAfterTheirListsAreGone) {
  const Plan plan({Op::max, Dtype::f32, axes(std::vector{2, 3, 4}, std::vector{0, 2})});
  plan(input, out);
  EXPECT_THAT(std::vector(out, out + 3), ElementsAre(15, 19, 23));
}

TEST_F(Views, AreRefusedByNameBeforeAnyLaunch) {
  const auto summing = [&](const float* from, const Shape& shape) {
    return [=, this] { sum(from, shape, out); };
  };
  EXPECT_THAT(summing(input, axes({10, 10}, {0, 1}, {111, 1})),
              throws_with<Error>("its memory ends before"));
  EXPECT_THAT(summing(input + 8, axes({10}, {0}, {-1})),
              throws_with<Error>("negative strides that lead out"));
  EXPECT_THAT(summing(input, axes({3, 4}, {1}, {}, {3})),
              throws_with<Error>("its memory ends before"));
  EXPECT_THAT(summing(input, axes({3, 4}, {1}, {}, {0})),
              throws_with<Error>("two results in one place"));
  EXPECT_THAT(summing(input, axes({3, 4}, {0, 0})), throws_with<Error>("axis 0 is named twice"));
  EXPECT_THAT(
      [] {
        axes({3, 4}, {0}, {1});
      },
      throws_with<Error>("2 dimensions, but the count of its strides is 1"));
  EXPECT_THAT(
      [&] {
        sum(input, axes({2, 3, 4}, {0, 2}), input + 5);
      },
      throws_with<Error>("overlaps the input"));
}

}  // namespace
}  // namespace redux::test
