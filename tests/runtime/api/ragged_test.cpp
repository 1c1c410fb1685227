// Lists, segments of rows, an index and keys, over the scripted driver.
#include "tests/runtime/api/api_test.hpp"

namespace redux::test {

class RaggedCalls : public Api {};

}  // namespace redux::test

#include "tests/runtime/api/ragged_calls.hpp"

namespace redux::test {

TEST_F(RaggedCalls, RefuseABadListByItsItem) {
  const float on_host = 1;
  const auto refused = [&](const std::string& words, const std::vector<Value>& items) {
    expect_refused(words, [&] { sum(list(items), joined(), total); });
  };
  refused("the list is empty", {});
  refused("item 1 of the list is not a vector", {{input, 1}, input});
  refused("item 1 of the list is not a vector", {{input, 1}, 2.0});
  refused("item 1 of the list is of i32", {{input, 1}, {put<int>({1}), 1}});
  refused("item 2 of the list: the array (", {{input, 1}, {input, 1}, {input, size + 1}});
  refused("item 0 of the list: the array is null", {{static_cast<float*>(nullptr), 1}});
  refused("ordinary host memory", {{&on_host, 1}});
  refused("item 1 of the list: the output (", {{input, 1}, {total, 1}});
  const ArrayList one = list({{input, 1}});
  expect_refused("over joined() or each()", [&] { sum(one, 1, total); });
  expect_refused("are for a list()", [&] { sum(input, joined(), total); });
  expect_refused("differ in length", [&] {
    dot(one, list({{input, 1}, {input, 1}}), joined(), total);
  });
  expect_refused("exact is not for segments, keys or lists",
                 [&] { sum(one, joined(), total, {}, Mode::exact); });
}

TEST_F(RaggedCalls, LaunchTwiceForAnyNumberOfArrays) {
  const ArrayList many = list(std::vector<Value>(100'000, {input, 3}));
  const int launches = driver_calls("LaunchKernelEx");
  EXPECT_EQ(host::sum(many, joined()), 600'000);
  EXPECT_EQ(driver_calls("LaunchKernelEx") - launches, 2);
}

TEST_F(RaggedCalls, TakeAPairOfListsInC) {
  const std::array<redux_array, 2> arrays = {
      {{.data = input, .size = 5, .dtype = REDUX_DTYPE_F32},
       {.data = input + 1, .size = 5, .dtype = REDUX_DTYPE_F32}}};
  const redux_shape shape{.struct_size = sizeof shape,
                          .outer = 1,
                          .layout = REDUX_LAYOUT_JOINED,
                          .arrays = arrays.data()};
  const redux_problem pairs{.struct_size = sizeof pairs, .op = REDUX_OP_DOT, .shape = &shape};
  const redux_buffers buffers{.struct_size = sizeof buffers, .value = total};
  ASSERT_EQ(redux_reduce(nullptr, &pairs, &buffers, nullptr), REDUX_OK) << redux_last_error();
  EXPECT_EQ(*total, 20);
}

TEST_F(RaggedCalls, KeepWhatTheyWriteByKeyApart) {
  int* keys = put<int>({1, 1, 2});
  int* other = put<int>({0, 0, 0, 0});
  float* sums = put<float>({0, 0, 0});
  const auto refused = [&](const std::string& words, int* unique, float* results, int* count) {
    expect_refused(words, [&] { reduce_by_key(Op::sum, keys, input, 3, unique, results, count); });
  };
  refused("overlaps the array of keys", keys, sums, other);
  refused("overlaps the array of unique keys", other, sums, other + 2);
  refused("overlaps the input", other, input, other + 3);
  refused("overlaps the input", reinterpret_cast<int*>(input), sums, other);
  refused("overlaps the output", other, sums, reinterpret_cast<int*>(sums));
  refused("the count of runs is null", other, sums, nullptr);
  refused("needs 12 bytes", other, total, other + 3);
  expect_refused("keys cannot be f32",
                 [&] { reduce_by_key(Op::sum, input, input, 3, nullptr, sums, other); });
  expect_refused("of the same type",
                 [&] { reduce_by_key(Op::sum, keys, input, 3, sums, sums, other); });
  expect_refused("stay on the GPU", [&] { host::sum(input, by_key(keys, 3, nullptr, other)); });
}

TEST_F(RaggedCalls, TakeVectorsAndPairs) {
  const std::span numbers(put<int>({0, 1, 1}), 3);
  EXPECT_THAT(host::sum(input, segments_by_index(numbers, 2, 3)), ElementsAre(2, 4));
  EXPECT_THAT(host::sum(input, segments(numbers, 2, 3)), ElementsAre(2, 0));
  EXPECT_THAT(host::sum(input, segments(numbers.first(2), numbers.last(2), 2, 3)),
              ElementsAre(2, 0));
  EXPECT_EQ(host::sum(list(std::vector{std::pair(input, 2), std::pair(input, 3)}), joined()), 10);
  expect_refused("the index has 3 elements", [&] { segments_by_index(numbers, 2, 4); });
  expect_refused("offsets has 3 elements", [&] { segments(numbers, 3, 3); });
  expect_refused("keys has 3 elements", [&] { by_key(numbers, 4, nullptr, numbers); });
}

TEST_F(RaggedCalls, NeverLeaveAFlagUnwritten) {
  int* fault = put<int>({7});
  expect_refused("no width",
                 [&] { sum(input, of_rows(segments_by_index(fault, 1, 0, fault), 0), total); });
  sum(input, segments_by_index(put<int>({0}), 0, 1, fault), nullptr);
  EXPECT_EQ(*fault, 1);
}

TEST_F(RaggedCalls, RunAMapsPlanOnOtherOffsets) {
  const Map weighted = map("x * w", {{"x", input}, {"w", view(put<float>({1, 10, 100}), {3, 1})}});
  float* out = put<float>({0, 0});
  const detail::MapRequest request(weighted, of_rows(segments(put<int>({0, 1}), 1, 3), 2),
                                   {{Op::sum, out}}, {});
  redux_plan* plan = nullptr;
  ASSERT_EQ(redux_plan_create(nullptr, &request.problem, &plan, nullptr), REDUX_OK);
  Shape other = of_rows(segments(put<int>({1, 3}), 1, 3), 2);
  const redux_buffers buffers{
      .struct_size = sizeof buffers, .shape = other.handle(), .map = request.problem.map};
  EXPECT_EQ(redux_plan_run(plan, &buffers, nullptr), REDUX_OK) << redux_last_error();
  EXPECT_THAT(std::span(out, 2), ElementsAre(220, 220));
  other = of_rows(other, 2, /*pitch=*/3);
  EXPECT_EQ(redux_plan_run(plan, &buffers, nullptr), REDUX_ERROR_INVALID_ARGUMENT);
  redux_plan_destroy(plan);
}

}  // namespace redux::test
