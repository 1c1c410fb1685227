// The public interface, over the scripted driver.
#include "tests/runtime/api/api_test.hpp"

#include <thread>

#include "runtime/src/system/files.hpp"

namespace redux::test {
namespace {

using testing::HasSubstr;

TEST_F(Api, LoadsTheStoredWinner) {
  const std::string file = table_with(64);
  const Plan plan = Library{file}.plan(problem);
  plan(input, total);
  EXPECT_EQ(*total, 2 * size);
  EXPECT_EQ(plan.choice().match, Match::same_shape);
  EXPECT_EQ(plan.choice().source, file);
  EXPECT_THAT(plan.choice().config, HasSubstr("\"block_size\":64"));
}

TEST(Dtypes, AreResolvedAndChecked) {
  redux_problem problem = REDUX_PROBLEM_INIT;
  problem.dtype = REDUX_DTYPE_U8;
  redux_dtype dtype = REDUX_DTYPE_AUTO;
  ASSERT_EQ(redux_resolve_dtype(&problem, &dtype), REDUX_OK);
  EXPECT_EQ(dtype, REDUX_DTYPE_U64);
  dtype = REDUX_DTYPE_BOOL;
  EXPECT_EQ(redux_resolve_dtype(&problem, &dtype), REDUX_ERROR_INVALID_ARGUMENT);
  EXPECT_THAT(redux_last_error(), HasSubstr("sum of u8 cannot be stored as bool"));
}

TEST_F(Api, NeverTakesOneCallsPlanForAnothers) {
  Library{table_with(64)}.sum(input, size, total);
  const ScopedVariable script("FAKE_CUDA", "fault=_b64_");
  const Library next{table_with(96)};  // likely at the same address
  next.sum(input, size, total);
  next.sum(input, size / 2, total);
  EXPECT_EQ(*total, size);
  next.max(input, size / 2, total);
  EXPECT_EQ(*total, 2);
}

TEST_F(Api, TakesItsSourcesInOrder) {
  const std::array files = {table_with(64), table_with(96), table_with(128)};
  const ScopedVariable database("REDUX_DB", files[2]);
  EXPECT_EQ(Library().plan(problem).choice().source, files[2]);
  const ScopedVariable tables("REDUX_TABLES", ":" + files[1] + ":" + files[0]);
  EXPECT_EQ(Library().plan(problem).choice().source, files[1]);
  EXPECT_EQ(Library{files[0]}.plan(problem).choice().source, files[0]);
  EXPECT_EQ(Library({}, {.isolated = true}).plan(problem).choice().match, Match::built_in_rule);
}

TEST_F(Api, RunsDespiteABadDefaultDatabaseButNotABadNamedOne) {
  const std::string locked = table_with(64);
  db::Connection holder(locked, db::Access::write, {});
  holder.execute("BEGIN EXCLUSIVE");
  core::replace_file(folder / "corrupt.db", std::string(5000, 'x'));
  for (const std::string& file : {locked, folder / "corrupt.db", folder / "missing.db"}) {
    const ScopedVariable database("REDUX_DB", file);
    *total = 0;
    Library().sum(input, size, total);
    EXPECT_EQ(*total, 2 * size);
  }
  EXPECT_FALSE(std::filesystem::exists(folder / "missing.db"));
  EXPECT_THAT([&] { Library{folder / "corrupt.db"}; },
              throws_with<Error>("corrupt.db: not a redux database"));
  const ScopedVariable tables("REDUX_TABLES", folder / "missing.db");
  EXPECT_THAT([] { Library(); }, throws_with<Error>("missing.db: no such file"));
}

TEST_F(Api, NeedsNoCompilerForAStoredCubinEvenAStaleOne) {
  const std::array files = {table_with(160, [](db::Cubin&) {}),
                            table_with(192, [](db::Cubin& cubin) { cubin.templates = "older"; }),
                            table_with(224, [](db::Cubin& cubin) { ++cubin.abi; }),
                            table_with(288, [](db::Cubin& cubin) { cubin.cuda_major = 99; })};
  // A process looks for NVRTC only until it has found it.
  const ScopedVariable nvrtc("REDUX_NVRTC", folder / "absent.so");
  const auto runs_without_nvrtc = [&] {
    const auto fails = [&](const std::string& file) {
      return testing::Value([&] { Library{file}.sum(input, size, total); },
                            throws_with<Error>("NVRTC was not found"));
    };
    return !fails(files[0]) && !fails(files[1]) && *total == 2 * size && fails(files[2]) &&
           fails(files[3]);
  };
  EXPECT_EXIT(std::_Exit(runs_without_nvrtc() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST_F(Api, RecompilesAStoredCubinThatWillNotLoad) {
  Library{table_with(320, [](db::Cubin& cubin) { cubin.image[1] = 0; })}.sum(input, size, total);
  EXPECT_EQ(*total, 2 * size);
}

TEST_F(Api, NamesEachBadArgument) {
  float on_host = 0;
  auto* index = on_device<std::int32_t>(1);
  const auto expect = [](const std::function<void()>& call, const std::string& words) {
    EXPECT_THAT(call, throws_with<Error>(words));
  };
  expect([&] { sum(input, size, &on_host); }, "is ordinary host memory");
  expect([&] { sum(&on_host, 1, total); }, "the input (");
  expect([&] { sum({nullptr, Dtype::f32}, size, total); }, "the input is null");
  expect([&] { sum({&on_host, Dtype::automatic}, 1, total); }, "no dtype");
  expect(
      [&] {
        sum({core::to_pointer(64), Dtype::f32}, 1, total);
      },
      "is not memory that GPU 0 can reach");
  expect([&] { sum({reinterpret_cast<char*>(input) + 1, Dtype::f32}, 1, total); }, "not aligned");
  expect([&] { sum(input, size, nullptr); }, "the output is null");
  expect([&] { sum(input, -1, total); }, "negative");
  expect([&] { sum(input, size, index); }, "cannot be stored as i32");
  expect([&] { sum(input, size, total, nullptr, Mode(7)); }, "7 is not a valid mode");
  expect([&] { argmax(input, size, nullptr, total); }, "index cannot be stored as f32");
  expect([&] { argmax(input, (1ULL << 31) + 1, total, index); }, "may not fit in i32");
  expect([&] { Plan{problem}(index, total); }, "dtype of the plan");
  expect([&] { Plan{problem}(input, total, index); }, "gives no index");
  expect([&] { dot(input, index, size, total); }, "not of one dtype");
  expect([&] { reduce(Op::dot, input, size, total); }, "needs a second input");
  expect([&] { Plan{problem}({input, input}, total); }, "takes only one input");
  expect([&] { var(input, size, total, nullptr, Mode::exact); }, "has no mode exact");
  expect([&] { mean(input, size, total, nullptr, Ddof{1}); }, "takes no ddof");
  expect([&] { var(input, size, total, nullptr, Ddof{-1}); }, "cannot be negative");
  expect([&] { any(input, size, index, nullptr, Nan::skip); }, "cannot skip NaN");
  expect([&] { stats(input, size, total); }, "use a redux_stats");
  expect([&] { reduce(Op(700), input, size, total); }, "700 is not a valid operator");
  expect([&] { round_on_host<float>({}); }, "never written");
  expect([&] { Workspace(input, 100); }, "a workspace needs");
}

TEST_F(Api, RefusesOneOutputForAnOperatorOfTwo) {
  Workspace workspace;
  for (const Op op : {Op::argmin, Op::argmax, Op::minmax}) {
    const auto is_refused =
        throws_with<Error>(op == Op::minmax ? "pass (min, max)" : "pass (value, index)");
    const Plan plan({op, Dtype::f32, size});
    EXPECT_THAT([&] { reduce(op, input, size, total); }, is_refused);
    EXPECT_THAT([&] { Library().reduce(op, input, size, total, make_stream()); }, is_refused);
    EXPECT_THAT([&] { plan(input, total); }, is_refused);
    EXPECT_THAT([&] { plan(input, total, 0); }, is_refused);
    EXPECT_THAT([&] { plan(input, size, total, make_stream(), workspace); }, is_refused);
  }
}

TEST_F(Api, TakesNullptrAsASecondOutputOrAsAStream) {
  const auto result_of = [&](const std::function<void()>& call) {
    *total = 0;
    call();
    return *total;
  };
  const Plan largest({Op::argmax, Dtype::f32, size});
  EXPECT_EQ(result_of([&] { largest(input, total, nullptr); }), 2);
  EXPECT_EQ(result_of([&] { reduce(Op::argmax, input, size, total, nullptr); }), 2);
  EXPECT_EQ(result_of([&] { reduce(Op::sum, input, size, total, nullptr, {}); }), 2 * size);
  EXPECT_EQ(result_of([&] { reduce(Op::sum, input, size, total, nullptr, Mode::fast); }), 2 * size);
  EXPECT_EQ(result_of([&] { Plan{problem}(input, total, nullptr); }), 2 * size);
}

TEST_F(Api, TakesZeroAsASizeOrAStreamButNeverAsAnOutput) {
  *total = 1;
  Plan({Op::sum, Dtype::f32, 0})(input, 0, total);
  EXPECT_EQ(*total, 0);
  reduce(Op::sum, input, size, total, 0, {});
  EXPECT_EQ(*total, 2 * size);

  const auto takes_zero = [](auto* out) {
    return requires { argmax(out, 1, out, 0); };
  };
  const auto takes_braces = [](auto* out) {
    return requires { argmax(out, 1, out, {}); };
  };
  const auto takes_nullptr = [](auto* out) {
    return requires { argmax(out, 1, out, nullptr); };
  };
  EXPECT_FALSE(takes_zero(total));
  EXPECT_FALSE(takes_braces(total));
  EXPECT_TRUE(takes_nullptr(total));
}

TEST(CallOptions, TakeOneOfEachKind) {
  EXPECT_TRUE((std::is_constructible_v<Options, Mode, Nan, Workspace&>));
  EXPECT_FALSE((std::is_constructible_v<Options, Mode, Mode>));
  EXPECT_FALSE((std::is_constructible_v<Options, Ddof, Nan, const Ddof&>));
}

TEST_F(Api, PassesEachOptionAndBufferOn) {
  input[0] = NAN;
  input[1] = 5;
  mean(input, 3, total, nullptr, Nan::skip);
  EXPECT_EQ(*total, 3.5);
  Plan({.op = Op::var, .shape = 3, .nan = Nan::skip, .ddof = {1}})(input, total);
  EXPECT_EQ(*total, 4.5);
  dot(input + 1, input + 2, 2, total);
  EXPECT_EQ(*total, 14);
  minmax(input + 1, 9, nullptr, total);
  EXPECT_EQ(*total, 5);
}

TEST_F(Api, RoundsAMergedStateOnTheHost) {
  ExactState state{{2, 2}};
  state.words[5 + 33] = 3 << 19;      // 3, as the first digit is worth 2^-1075
  state.words[5 + 32] = -(1L << 50);  // and less a half, in a digit that has not been carried
  EXPECT_EQ(round_on_host<float>(state), 2.5);
  state.words[1] = 3;
  EXPECT_THAT([&] { round_on_host<double>(state); }, throws_with<Error>("a newer redux"));
}

TEST_F(Api, LogsOnlyWhenAsked) {
  const auto printed_with = [&](const std::string& setting) {
    const ScopedVariable log("REDUX_LOG", setting);
    testing::internal::CaptureStderr();
    Library().sum(input, size, total);
    return testing::internal::GetCapturedStderr();
  };
  EXPECT_THAT(printed_with("1"), HasSubstr("redux: sum f32 at 1e3"));
  EXPECT_EQ(printed_with("0"), "");
  EXPECT_EQ(printed_with(""), "");
}

TEST_F(Api, KeepsTheDriversCode) {
  const ScopedVariable script("FAKE_CUDA", "fault=redux_sum");
  try {
    sum(input, size, total);
    FAIL();
  } catch (const Error& error) {
    EXPECT_EQ(error.status(), REDUX_ERROR_CUDA);
    EXPECT_EQ(error.cuda_error(), CUDA_ERROR_ILLEGAL_ADDRESS);
  }
}

TEST_F(Api, TakesTheStructsOfANewerCallerUnlessTheyAskForMore) {
  struct {
    redux_problem known = REDUX_PROBLEM_INIT;
    std::uint64_t newer = 0;
  } wide;
  wide.known.struct_size = sizeof wide;
  wide.known.dtype = REDUX_DTYPE_F32;
  wide.known.size = size;
  redux_buffers buffers = REDUX_BUFFERS_INIT;
  buffers.input = input;
  buffers.value = total;
  EXPECT_EQ(redux_reduce(nullptr, &wide.known, &buffers, nullptr), REDUX_OK);
  EXPECT_EQ(*total, 2 * size);

  wide.newer = 1;
  EXPECT_EQ(redux_reduce(nullptr, &wide.known, &buffers, nullptr), REDUX_ERROR_UNSUPPORTED);
  wide.known.struct_size = 0;
  EXPECT_EQ(redux_reduce(nullptr, &wide.known, &buffers, nullptr), REDUX_ERROR_INVALID_ARGUMENT);
  EXPECT_THAT(redux_last_error(), HasSubstr("_INIT"));
  EXPECT_EQ(redux_reduce(nullptr, nullptr, &buffers, nullptr), REDUX_ERROR_INVALID_ARGUMENT);
  EXPECT_EQ(redux_plan_run(nullptr, &buffers, nullptr), REDUX_ERROR_INVALID_ARGUMENT);
}

TEST(ReservedFields, MustBeZero) {
  redux_problem problem = REDUX_PROBLEM_INIT;
  problem.dtype = REDUX_DTYPE_F32;
  problem.reserved = 1;
  redux_dtype dtype = REDUX_DTYPE_AUTO;
  EXPECT_EQ(redux_resolve_dtype(&problem, &dtype), REDUX_ERROR_UNSUPPORTED);

  redux_library_options options = REDUX_LIBRARY_OPTIONS_INIT;
  options.reserved = 1;
  redux_library* library = nullptr;
  EXPECT_EQ(redux_library_create(&options, &library), REDUX_ERROR_UNSUPPORTED);
  EXPECT_THAT(redux_last_error(), HasSubstr("newer than this libredux"));
}

TEST_F(Api, LeavesTheThreadsContextAsItWas) {
  sum(input, size, total, make_stream());
  CUcontext current = nullptr;
  REDUX_CU(CtxGetCurrent, &current);
  EXPECT_EQ(current, nullptr);
}

TEST_F(Api, RunsInAGreenContextThatTheOlderQueryRefuses) {
  const ScopedVariable script("FAKE_CUDA", "green=1");
  sum(input, size, total, make_stream());
  EXPECT_EQ(*total, 2 * size);
}

}  // namespace
}  // namespace redux::test
