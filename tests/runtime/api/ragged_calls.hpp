// The tests of lists, segments of rows, an index and keys that hold both over the scripted driver
// and on a GPU. Before this file, define the fixture RaggedCalls, as map_calls.hpp describes.
#pragma once

#include <span>

namespace redux::test {

using testing::ElementsAre;

TEST_F(RaggedCalls, ReduceAListJoinedOrArrayByArray) {
  const float* x = put<float>({1, 2, 9, 2, 0, 9});
  const double* y = put<double>({4});
  const ArrayList arrays = list({view(x, {2, 2}, {1, 3}), {x, 0}, std::span(y, 1)});
  EXPECT_EQ(host::norm(arrays, joined()), 5);
  EXPECT_EQ(host::argmin(arrays, joined()).index, 3);
  EXPECT_THAT(host::sumsq(arrays, each()), ElementsAre(9, 0, 16));
  EXPECT_EQ(host::dot(arrays, arrays, joined()), 25);
  EXPECT_THAT(host::reduce({Op::min, Op::max}, arrays, joined()), ElementsAre(0, 4));
}

TEST_F(RaggedCalls, TakeListsInAMapAndAsAMask) {
  const std::vector<std::span<int>> a = {{put<int>({1, 2}), 2}, {put<int>({3}), 1}};
  const auto* shown = reinterpret_cast<const bool*>(put<std::uint8_t>({1, 0, 1}));
  const Map scaled = map("a * s + i", {{"a", list(a)}, {"s", 10}});
  EXPECT_EQ(host::sum(scaled, joined(), {}, where(list({{shown, 2}, {shown + 2, 1}}))), 42);
  EXPECT_THAT(host::sum(scaled, each()), ElementsAre(31, 30));
}

TEST_F(RaggedCalls, RunAListsPlanOnOtherArrays) {
  const float* x = put<float>({1, 2, 3, 4});
  float* out = put<float>({0, 0});
  const Plan plan({Op::sum, Dtype::f32, each(2, 3)});
  plan(list({{x, 1}, {x + 2, 2}}), out);
  wait();
  EXPECT_THAT(std::span(out, 2), ElementsAre(1, 7));
  EXPECT_THAT([&] { plan(list({{x, 3}}), out); }, throws_with<Error>("the plan is for each 2:3"));
  EXPECT_THAT(
      [&] {
        plan(list({{put<double>({1, 2}), 2}, {x, 1}}), out);
      },
      throws_with<Error>("the list is of f64"));
}

TEST_F(RaggedCalls, ReduceSegmentsOfRows) {
  const float* x = put<float>({1, 2, -1, 3, 4, -1, 5, 6, -1});
  const Shape by_offsets = of_rows(segments(put<int>({0, 2, 2, 3}), 3, 3), 2, /*pitch=*/3);
  EXPECT_THAT(host::sum(x, by_offsets), ElementsAre(4, 6, 0, 0, 5, 6));
  const Map weighted = map("x * w + i", {{"x", x}, {"w", view(put<float>({1, 10, 100}), {3, 1})}});
  EXPECT_THAT(host::sum(weighted, by_offsets), ElementsAre(32, 43, 0, 0, 500, 600));
  const std::int64_t* index = put<std::int64_t>({0, 0, 2});
  EXPECT_THAT(host::sum(x, of_rows(segments_by_index(index, 3, 3), 2, 3)),
              ElementsAre(4, 6, 0, 0, 5, 6));
  EXPECT_THAT(host::sum(weighted, of_rows(segments_by_index(index, 3, 3), 2, 3)),
              ElementsAre(32, 43, 0, 0, 500, 600));
  EXPECT_THAT(host::sum(x, of_rows(by_offsets, 0)), ElementsAre());
}

TEST_F(RaggedCalls, TellOfABadIndex) {
  const float* x = put<float>({1, 2, 3});
  float* out = put<float>({-1, -1});
  int* fault = put<int>({7});
  for (const std::vector<int>& numbers : {std::vector{0, 1, 0}, {0, 1, 2}, {0, 0, -1}}) {
    EXPECT_THAT([&] { sum(x, segments_by_index(put(numbers), 2, 3), out); },
                throws_with<Error>("unsorted or out of range at row 2"));
  }
  wait();
  EXPECT_THAT(std::span(out, 2), ElementsAre(-1, -1));
  for (const int last : {2, 1}) {
    sum(x, segments_by_index(put<int>({0, 1, last}), 2, 3, fault), out);
    wait();
    EXPECT_EQ(*fault, last == 2 ? 1 : 0);
  }
  EXPECT_THAT(std::span(out, 2), ElementsAre(1, 5));
}

TEST_F(RaggedCalls, ReduceByKey) {
  const std::int16_t* keys = put<std::int16_t>({7, 7, -1, 7, 7});
  const float* values = put<float>({1, 2, 3, 5, 4});
  std::int16_t* unique = put(std::vector<std::int16_t>(5));
  float* sums = put(std::vector<float>(5));
  int* count = put<int>({-1});
  reduce_by_key(Op::sum, keys, values, 5, unique, sums, count);
  wait();
  EXPECT_EQ(*count, 3);
  EXPECT_THAT(std::span(unique, 5), ElementsAre(7, -1, 7, 0, 0));
  EXPECT_THAT(std::span(sums, 5), ElementsAre(3, 3, 9, 0, 0));

  EXPECT_EQ(host::reduce_by_key(Op::sum, keys, map("v * i", {{"v", values}}), 5, nullptr,
                                std::span(sums, 3)),
            3);
  EXPECT_THAT(std::span(sums, 3), ElementsAre(2, 0, 4));
  EXPECT_EQ(host::reduce_by_key(Op::sum, keys, values, 0, unique, sums), 0);
  EXPECT_THAT([&] { host::reduce_by_key(Op::sum, keys, values, 5, unique, std::span(sums, 2)); },
              throws_with<Error>("has 2 elements, but the call needs 3"));
}

TEST_F(RaggedCalls, CountTheRunsThatHaveNoRoom) {
  int* places = put<int>({-1, -1, -1});
  std::uint64_t* count = put<std::uint64_t>({0});
  argmax(put<float>({1, 2, 3, 5, 4}),
         by_key(put<int>({7, 7, -1, 7, 7}), 5, nullptr, count, /*room=*/2), nullptr, places);
  wait();
  EXPECT_EQ(*count, 3);
  EXPECT_THAT(std::span(places, 3), ElementsAre(1, 0, -1));
}

}  // namespace redux::test
