// Tables in memory and embedded, what a caller may forbid or demand, and recording.
#include <unistd.h>

#include "runtime/src/strategies/strategy.hpp"
#include "runtime/src/system/files.hpp"
#include "tests/runtime/api/api_test.hpp"

namespace redux::test {
namespace {

using testing::HasSubstr;

class Tables : public Api {
 protected:
  static db::Cubin cubin_of(const core::Config& config) {
    return core::compile_kernel(f32_sum(size), config, 90);
  }

  std::string image_with_code(int block_size) {
    return db::table_image(
        db::Database(table_with(block_size, [](db::Cubin&) {}), db::Access::read).table());
  }
};

TEST_F(Tables, ComeFromMemoryInTheOrderGiven) {
  auto image = std::make_unique<std::string>(image_with_code(64));
  const Library library{Table::in_memory(image->data(), image->size(), "ours"), table_with(96)};
  image.reset();
  EXPECT_EQ(library.plan(problem).choice().source, "ours");
  EXPECT_THAT([] { Library{Table::in_memory("", 0, "none")}; },
              throws_with<Error>("none: the file is empty"));
  EXPECT_THAT([] { Library{Table::in_memory(nullptr, 9)}; },
              throws_with<Error>("its data is null"));
  const std::string junk(999, 'x');
  EXPECT_THAT([&] { Library{Table::in_memory(junk.data(), junk.size())}; },
              throws_with<Error>("the table in memory: not a redux database"));
}

TEST_F(Tables, OnceEmbeddedServeTheOneLineCallsToo) {
  const auto is_served = [&] {
    const bool was_not = Plan(problem).choice().source != "linked";
    const std::string image = image_with_code(64);
    const redux_table table{"linked", image.data(), image.size()};
    redux_embed_table(&table);
    const bool is = Plan(problem).choice().source == "linked" &&
                    Library({}, {.isolated = true}).plan(problem).choice().source == "linked";
    redux_forget_table(&table);
    return was_not && is && Library().plan(problem).choice().source != "linked";
  };
  EXPECT_EXIT(std::_Exit(is_served() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST_F(Tables, ThatAreShippedComeLastAndNotToAnIsolatedLibrary) {
  EXPECT_EQ(Library().plan(problem).choice().source, "shipped");
  EXPECT_EQ(Library({}, {.isolated = true}).plan(problem).choice().source, "");
}

TEST_F(Tables, WithNoCompilingGiveTheBestChoiceThatHasCode) {
  const std::string bare = table_with(64);
  Library{bare}.sum(input, size, total);  // a kernel that another library compiled does not count
  EXPECT_THAT(
      [&] { Library({bare}, {.no_compile = true}).plan(problem); },
      throws_with<Error>("compiling is forbidden. On a machine with NVRTC, `redux-tune export "
                         "--ops sum --dtypes f32 --arch sm_90 -o sum-f32.redux`"));

  const core::Config rule = core::built_in_rule(f32_sum(size), core::gpus().front().model);
  write_table(folder / "rule.db", {{}, {cubin_of(rule)}});
  const std::string coded = table_with(96, [](db::Cubin&) {});
  const ScopedVariable forbidden("REDUX_NO_COMPILE", "1");
  EXPECT_EQ((Library{bare, folder / "rule.db", coded}.plan(problem).choice().source), coded);
  EXPECT_EQ(Library({bare, folder / "rule.db"}, {.isolated = true}).plan(problem).choice().match,
            Match::built_in_rule);
  EXPECT_THAT(
      [&] {
        Library({bare, folder / "rule.db"}, {.demand = Demand::tuned}).plan(problem);
      },
      throws_with<Error>("no kernel for sum f32 at 1e3"));
}

TEST_F(Tables, MeetADemandOrNameTheCommandThatWould) {
  const std::string file = table_with(64);
  const auto status = [&](Demand demand, Op op, std::uint64_t n) {
    try {
      Library({file}, {.demand = demand}).plan({op, Dtype::f32, n});
      return REDUX_OK;
    } catch (const Error& error) {
      EXPECT_THAT(error.what(), HasSubstr("with `redux-tune --ops "));
      return error.status();
    }
  };
  EXPECT_EQ(status(Demand::same_shape, Op::sum, size), REDUX_OK);
  EXPECT_EQ(status(Demand::same_shape, Op::sum, 0), REDUX_OK);
  EXPECT_EQ(status(Demand::same_shape, Op::sum, size + 1), REDUX_ERROR_NOT_TUNED);
  EXPECT_EQ(status(Demand::tuned, Op::sum, size + 1), REDUX_OK);
  EXPECT_EQ(status(Demand::tuned, Op::max, size), REDUX_ERROR_NOT_TUNED);
  const ScopedVariable demanded("REDUX_DEMAND", "same_shape");
  EXPECT_EQ(status(Demand::any, Op::sum, size + 1), REDUX_ERROR_NOT_TUNED);
  const ScopedVariable misspelt("REDUX_DEMAND", "exact");
  EXPECT_THAT([] { Library(); },
              throws_with<Error>("REDUX_DEMAND is 'exact'; use one of any, tuned, same_shape"));
}

TEST_F(Api, RecordsEachDistinctProblemOnceAcrossLibraries) {
  const ScopedVariable record("REDUX_RECORD", folder / "calls-%p-%%.csv");
  for (int run = 0; run < 2; ++run) {
    const Library library;
    library.sum(input, size, total);
    library.sum(input, 0, total);
    library.max(input, 10 + run, total, nullptr, {Mode::fast, InputState::warm});
    library.sum(input, rows(1, 30), total);
    library.sum(input, size, total);
  }
  EXPECT_EQ(core::read_file(folder / ("calls-" + std::to_string(getpid()) + "-%.csv")),
            "op,dtype,size,accumulator,mode,input_state,shape\n"
            "sum,f32,1000,f32,repeatable,cold,\n"
            "max,f32,10,f32,fast,warm,\n"
            "sum,f32,30,f32,repeatable,cold,rows 1x30\n"
            "max,f32,11,f32,fast,warm,\n");
}

TEST_F(Api, RefusesToRecordWhereItCannotOrShouldNot) {
  const ScopedVariable nowhere("REDUX_RECORD", folder / "missing/calls.csv");
  EXPECT_THAT([] { Library(); }, throws_with<Error>("REDUX_RECORD: cannot write"));
  core::replace_file(folder / "notes.txt", "my notes");
  const ScopedVariable notes("REDUX_RECORD", folder / "notes.txt");
  EXPECT_THAT([] { Library(); }, throws_with<Error>("holds something other than a record"));
  EXPECT_EQ(core::read_file(folder / "notes.txt"), "my notes");
}

}  // namespace
}  // namespace redux::test
