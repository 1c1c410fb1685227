// Maps and host results, over the scripted driver.
#include "tests/fake_cuda/backstage.hpp"
#include "tests/runtime/api/api_test.hpp"

namespace redux::test {

class MapCalls : public Api {
 protected:
  using Api::expect_refused;

  void expect_refused(const std::string& words, const Map& given, const Options& options = {}) {
    expect_refused(words, [&] { sum(given, 10, total, {}, options); });
  }

  Map of_x(const std::string& expression) { return map(expression, {{"x", input}}); }
};

}  // namespace redux::test

#include "tests/runtime/api/map_calls.hpp"

namespace redux::test {

TEST_F(MapCalls, PointAtTheColumnThatDoesNotCompile) {
  expect_refused("identifier \"y\" is undefined, at column 5 of the expression\n  x + y\n      ^",
                 of_x("x + y"));
  expect_refused("at column 4 of the expression\n  x +\n     ^", of_x(" x\n+ "));
  expect_refused("modifiable lvalue", of_x("x = 1"));
  expect_refused("no operator \"[]\" matches", map("t[x]", {{"x", input}, {"t", table(input, 3)}}));
  expect_refused("the value is not a number", of_x("&x"));
  expect_refused("no operand can be named new,", map("new * 2", {{"new", input}}));
}

TEST_F(MapCalls, RefuseTextThatIsNotOneExpression) {
  expect_refused("cannot have a ; in it, at column 2", of_x("x; x"));
  expect_refused("never opened, at column 2", of_x("x) + (x"));
  expect_refused("never closed, at column 5", of_x("fabs(x"));
  expect_refused("a text of its own", of_x("x, x"));
  expect_refused("cannot have // in it", of_x("x // twice"));
  expect_refused("not printable ASCII, at column 3", of_x("x \u00d7 x"));
  expect_refused("is empty", of_x(" "));
  expect_refused(limits::expression.refusal(), of_x("x" + std::string(2000, '+')));
  expect_refused(limits::expression_nesting.refusal(), of_x(std::string(65, '(') + "x"));
}

TEST_F(MapCalls, RefuseBadOperands) {
  expect_refused("the operand xx is not used", map("x + 1.xx", {{"x", input}, {"xx", 1}}));
  expect_refused("two operands are named x", map("x", {{"x", input}, {"x", 1}}));
  expect_refused("no operand can be named i", map("i", {{"i", input}}));
  expect_refused("'a b' is not", map("a b", {{"a b", input}}));
  expect_refused("the shape 3, which does not broadcast to 10",
                 map("x", {{"x", view(input, {3})}}));
  expect_refused("the operand x (", map("x", {{"x", view(input, {10}, {200})}}));
  expect_refused("the operand x is null", map("x", {{"x", static_cast<float*>(nullptr)}}));
  expect_refused("the operand t (", map("t[i]", {{"t", table(input, size + 1)}}));
  expect_refused("a mask is of bool, not of f32", of_x("x"), where(input));
  expect_refused("the mask (", of_x("x"), where_bits(total, 23));
  std::vector<Operand> many;
  for (const char name : std::string("abcdefghk")) many.push_back({{name}, input});
  expect_refused(limits::map_arrays.refusal(), map("a+b+c+d+e+f+g+h+k", many));
}

TEST_F(MapCalls, RefuseOutputsThatOverlap) {
  const Maps two = map({"x", "x * s"}, {{"x", input}, {"s", 0.5}});
  expect_refused("overlaps the operand x", [&] { sum(two, 10, {total, input + 9}); });
  expect_refused("overlaps the output", [&] { sum(two, 10, {total, total}); });
  expect_refused("the results have 2 outputs, but the call gives 1",
                 [&] { sum(two, 10, {total}); });
  expect_refused("the map has 2 expressions, but its results take 1", two);
}

TEST_F(MapCalls, NeverCutAFractionSilently) {
  const int* n = put<int>({1, 2, 4});
  const Map halves = map("n * s", {{"n", n}, {"s", 0.5}});
  expect_refused("name a float dtype", [&] { host::sum<std::int64_t>(halves, 3); });
  EXPECT_EQ(host::sum(halves, 3), 3.5);
}

TEST_F(MapCalls, CompileNothingForANewScalarOrAnotherOrderOfOperands) {
  sum(map("a * s - b", {{"a", input}, {"b", input}, {"s", 1.0}}), size, total);
  const int loads = driver_calls("LibraryLoadData");
  sum(map("a * s - b", {{"s", 4.0F}, {"b", input + 1}, {"a", input}}), size - 1, total);
  EXPECT_EQ(*total, 6 * (size - 1));
  EXPECT_EQ(driver_calls("LibraryLoadData"), loads);
}

TEST_F(MapCalls, AreNoMapWhereAListHasOneOutputOfOneArray) {
  sum(input, 3, {input});  // which no map may store there
  EXPECT_EQ(*input, 6);
}

TEST_F(MapCalls, ShareTheWorkOutEvenWithNothingToRead) {
  const Library library({}, {.isolated = true});
  EXPECT_THAT(Plan({Op::sum}, map("i"), 1e10, {total}, {}, library).choice().config,
              testing::Not(testing::HasSubstr("single")));
}

TEST_F(MapCalls, BorrowTheWinnerOfAsManyBytes) {
  const Library library({table_with(416)}, {.isolated = true});
  const auto choice_for = [&](std::uint64_t n) {
    return Plan({Op::sum}, map("a * b", {{"a", input}, {"b", input}}), n, {total}, {}, library)
        .choice();
  };
  EXPECT_EQ(choice_for(size / 2).match, Match::like_problem);
  EXPECT_THAT(choice_for(size / 2).reason,
              testing::HasSubstr("sum f32 at " + core::size_label(size)));
}

TEST_F(MapCalls, AllocateAndCopyNothingForAResultOnTheHost) {
  host::sum(input, size);
  const auto count = [] {
    return driver_calls("MemHostRegister") + driver_calls("MemHostAlloc") +
           driver_calls("MemAlloc") + driver_calls("MemcpyDtoHAsync");
  };
  const int before = count();
  EXPECT_EQ(host::sum(input, size), 2 * size);
  EXPECT_EQ(count(), before);
}

TEST_F(MapCalls, ReportAFaultInPlaceOfAResultOnTheHost) {
  host::sum(input, size);
  const ScopedVariable script("FAKE_CUDA", "stall=1 late_fault=1");
  EXPECT_THAT([&] { host::sum(input, size); }, throws_with<Error>("cuStreamSynchronize"));
}

}  // namespace redux::test
