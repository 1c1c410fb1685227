// The tests of maps and host results that hold both over the scripted driver and on a GPU. Before
// this file, define the fixture MapCalls, whose `T* put(const std::vector<T>&)` gives a copy in the
// GPU's memory that the host can read once `wait()` has returned.
#pragma once

#include <array>
#include <cmath>
#include <thread>

namespace redux::test {

using testing::ElementsAre;

TEST_F(MapCalls, ReduceAnExpressionOfArraysAndScalars) {
  const float* a = put<float>({1, 5, 2, 8, 3});
  const std::int16_t* b = put<std::int16_t>({4, 1, 2, -2, 0});
  float* out = put<float>({0});
  for (const float w : {0.5F, -3.0F}) {
    sum(map("fabs(a - b) * w", {{"a", a}, {"b", b}, {"w", w}}), 5, out);
    wait();
    EXPECT_EQ(*out, 20 * w);
  }
  EXPECT_EQ(host::sum(map("fabs(a - b) * w", {{"a", a}, {"b", b}, {"w", device_scalar(out)}}), 5),
            -1200);
  EXPECT_EQ(host::sum<std::int64_t>(map("i * i + k", {{"k", -1}}), 1000), 332'833'500 - 1000);
  EXPECT_EQ(host::dot(map("a - 1", {{"a", a}}), map("a + b", {{"a", a}, {"b", b}}), 5), 76);
}

TEST_F(MapCalls, BroadcastTheirOperands) {
  const float* x = put<float>({1, 2, 3, -1, 4, 5, 6, -1});
  const double* of_row = put<double>({10, 100});
  const int* of_column = put<int>({3, 2, 1});
  const Map scaled = map(
      "x * r + c", {{"x", x}, {"r", view(of_row, {2, 1})}, {"c", view(of_column + 2, {3}, {-1})}});
  EXPECT_THAT(host::sum(scaled, rows(2, 3, 4)), ElementsAre(66, 1506));
  EXPECT_THAT(host::sum(scaled, columns(2, 3, 4)), ElementsAre(412, 524, 636));
}

TEST_F(MapCalls, GatherAndNeverReadOutsideTheTable) {
  const float* x = put<float>({1, 10, 100});
  const std::int64_t* col = put<std::int64_t>({2, 0, 1, 1, 3, -1, INT64_MIN});
  const int* offsets = put<int>({0, 2, 4, 5, 6, 7});
  EXPECT_THAT(
      host::sum(map("x[col] * 2", {{"x", table(x, 3)}, {"col", col}}), segments(offsets, 5, 7)),
      ElementsAre(202, 40, testing::IsNan(), testing::IsNan(), testing::IsNan()));
}

TEST_F(MapCalls, LeaveOutWhatAMaskHides) {
  const float* x = put<float>({NAN, 2, 9, 4, 6});
  const bool* mask = reinterpret_cast<const bool*>(put<std::uint8_t>({0, 1, 0, 7, 1}));
  EXPECT_EQ(host::mean(x, 5, {}, where(mask)), 4);
  EXPECT_EQ(host::argmax(x, 5, {}, where(mask)).index, 4);
  EXPECT_EQ(host::argmax(x, 1, {}, where(mask)).index, -1);
  EXPECT_EQ(
      host::stats(x, 5, {}, where_bits(put<std::uint8_t>({0b1011'1111, 0b1111'1110}), 6)).count, 3);
  EXPECT_EQ(host::sum(x, 5, {}, {where(mask), Mode::exact}), 12);
}

TEST_F(MapCalls, GiveTheResultOfNoElementsInTheArraysOwnRange) {
  const Map twice = map("a + a", {{"a", put<std::int16_t>({1})}});
  EXPECT_EQ(host::min<std::int16_t>(twice, 0), INT16_MAX);
  EXPECT_EQ(host::argmax<std::int16_t>(twice, 0).value, INT16_MIN);
  EXPECT_FALSE(host::max<bool>(map("m && m", {{"m", reinterpret_cast<bool*>(put<char>({1}))}}), 0));
}

TEST_F(MapCalls, GiveSeveralResultsFromOneRead) {
  const float* x = put<float>({3, -1, 4, 1, -5, 9});
  float* low = put<float>({0, 0});
  double* total = put<double>({0, 0});
  int* place = put<int>({0, 0});
  reduce({Op::argmin, Op::sum}, map({"x", "x * s"}, {{"x", x}, {"s", 0.5}}), rows(2, 3),
         {low, place, total});
  wait();
  EXPECT_THAT(
      (std::array<double, 6>{low[0], low[1], 1.0 * place[0], 1.0 * place[1], total[0], total[1]}),
      ElementsAre(-1, -5, 1, 1, 3, 2.5));
  EXPECT_THAT(host::reduce({Op::min, Op::max}, x, rows(2, 3)), ElementsAre(-1, -5, 4, 9));
}

TEST_F(MapCalls, RunFromAPlan) {
  const float* x = put<float>({1, 2, 3, 4});
  float* out = put<float>({0});
  const auto scaled = [](const float* from, double by) {
    return map("x * s", {{"x", from}, {"s", by}});
  };
  const Plan plan({Op::sum}, scaled(x, 1), 3, {out});
  plan.run(scaled(x + 1, 2), {out});
  wait();
  EXPECT_EQ(*out, 18);
  EXPECT_THAT(
      [&] {
        plan.run(map("x + s", {{"x", x}, {"s", 1.0}}), {out});
      },
      throws_with<Error>("the map that it was made for"));
}

// As Thrust's are.
template <class T>
struct FancyPointer {
  T* raw;
  T* get() const { return raw; }
};
template <class T>
struct FancyVector {
  T* raw;
  std::size_t count;
  FancyPointer<T> data() const { return {raw}; }
  std::size_t size() const { return count; }
};

TEST_F(MapCalls, TakeVectorsAndFancyPointers) {
  const FancyVector<float> x{put<float>({1, 2, 3, 100}), 3};
  const FancyVector<float> out{put<float>({0, 0, 0}), 1};
  sum(x.data(), 3, out);
  wait();
  EXPECT_EQ(*out.raw, 6);
  EXPECT_EQ(host::dot(x, x), 14);
  EXPECT_THAT([&] { host::sum(x, 4); },
              throws_with<Error>("the input has 3 elements, but the call needs 4"));
  EXPECT_THAT([&] { sum(x, rows(3, 1), out); }, throws_with<Error>("the output has 1 elements"));
  EXPECT_THAT(
      [&] {
        host::sum(map("x", {{"x", x}}), rows(2, 1, 3));
      },
      throws_with<Error>("the operand x has 3"));
}

TEST_F(MapCalls, GiveTheUsualTypesOnTheHost) {
  const std::int8_t* bytes = put<std::int8_t>({-128, -128, 0xa5 - 256, 7});
  EXPECT_THAT(host::sum(bytes, 4), testing::TypedEq<std::int64_t>(-340));
  EXPECT_THAT(host::absmax(bytes, 4), testing::TypedEq<std::uint8_t>(128));
  EXPECT_THAT(host::mean(bytes, 4), testing::TypedEq<double>(-85));
  // The very byte that stands in a buffer until the result comes.
  EXPECT_THAT(host::max(bytes, 3), testing::TypedEq<std::int8_t>(0xa5 - 256));
  EXPECT_THAT(host::all(bytes, rows(2, 2)), ElementsAre(true, true));
  EXPECT_EQ(host::minmax(bytes, columns(2, 2))[1].max, 7);
  EXPECT_THAT(host::sum(bytes, rows(0, 2)), testing::IsEmpty());
}

TEST_F(MapCalls, GiveEachThreadItsOwnResultsOnTheHost) {
  const int* ones = put(std::vector<int>(40'000, 1));
  std::vector<std::jthread> threads;
  for (int thread = 1; thread <= 8; ++thread) {
    threads.emplace_back([=] {
      for (int n = thread; n < 40'000; n += 997) ASSERT_EQ(host::sum(ones, n), n);
      EXPECT_THAT(host::sum(ones, rows(2000, thread)), testing::Each(thread));
    });
  }
}

}  // namespace redux::test
