// What NVRTC makes of the templates, and the compile cache.
#include <csignal>
#include <set>

#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/embedded.hpp"
#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/strategies/strategy.hpp"
#include "runtime/src/system/files.hpp"
#include "tests/runtime/jit/listing.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/scratch.hpp"

namespace redux::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Templates : public testing::TestWithParam<int> {};

TEST_P(Templates, CompileToWideLoadsWithNoSpills) {
  if (const auto objection = core::arch_objection(GetParam())) GTEST_SKIP() << *objection;
  std::size_t turn = 0;
  for (const core::OpInfo& op : core::ops) {
    for (const core::DtypeInfo& dtype : core::dtypes) {
      // The first five, for every dtype, with the most registers that any config wants where there
      // are fewest to be had. The rest want more, and take a few dtypes each.
      const bool is_light = op.id <= REDUX_OP_ARGMAX;
      if (!core::takes(op.id, dtype.id) ||
          (!is_light && (int(op.id) + dtype.id + GetParam()) % 5 != 0))
        continue;
      core::Config config =
          config_of(core::strategies().at(++turn % 5).id, is_light && !dtype.is_f8() ? 1024 : 256);
      config.unroll = is_light ? 8 : 4;
      config.elements_per_thread = config.batch_elements(dtype.id);
      config.load_hint = core::LoadHint::evict_first;
      const core::Problem problem = problem_of(op.id, dtype.id, 0);
      SCOPED_TRACE(core::kernel_name(problem, config));
      const Listing listing(problem, config, GetParam());
      EXPECT_GE(listing.count("ld.global.cs.v4.u32"), config.unroll);
      EXPECT_EQ(listing.count("ld.global.nc"), 0);
      EXPECT_EQ(listing.count("griddepcontrol.wait") > 0, GetParam() >= 90);
      EXPECT_THAT(listing.log, HasSubstr(" 0 bytes stack frame, 0 bytes spill stores"));
      EXPECT_THAT(listing.log, Not(HasSubstr("warning")));
    }
  }
}

// The operators and dtypes go round with the architectures.
TEST_P(Templates, CompileForEveryLayoutWithNoSpills) {
  if (const auto objection = core::arch_objection(GetParam())) GTEST_SKIP() << *objection;
  std::size_t turn = GetParam() / 5;
  for (const core::OpInfo& op : core::ops) {
    const std::array shapes = {core::axis_shape(9, 1000, 1), core::axis_shape(9, 3, 1),
                               core::axis_shape(1, 1000, 64), core::axis_shape(1, 1000, 3),
                               core::Shape(core::Layout::segments, 9, 1000)};
    const core::Dtype dtype = core::dtypes.at(++turn * 7 % core::dtypes.size()).id;
    const core::Problem problem =
        problem_of(op.id, core::takes(op.id, dtype) ? dtype : REDUX_DTYPE_U8, 0)
            .at(shapes.at(turn % shapes.size()));
    const core::Config config = core::built_in_rule(problem, {.arch = GetParam()});
    SCOPED_TRACE(core::kernel_name(problem, config));
    const Listing listing(problem, config, GetParam());
    EXPECT_EQ(listing.count("ld.global.nc"), 0);
    EXPECT_EQ(listing.count("griddepcontrol.wait") > 0, GetParam() >= 90);
    EXPECT_THAT(listing.log, HasSubstr(" 0 bytes stack frame, 0 bytes spill stores"));
    EXPECT_THAT(listing.log, Not(HasSubstr("warning")));
  }
}

// Both keep much in shared memory.
TEST(Objections, LeaveOnlyRaggedKernelsThatCompile) {
  for (const core::Strategy strategy : {core::Strategy::row_segments, core::Strategy::keys}) {
    const core::Problem problem = problem_of(REDUX_OP_ARGMAX, REDUX_DTYPE_F64, 0)
                                      .at({core::info(strategy).layouts.front(), 1, 0});
    core::Config config{.strategy = strategy, .block_size = 1024, .unroll = 2};
    while (core::objection(config, problem)) config.block_size /= 2;
    EXPECT_NO_THROW(core::compile_kernel(problem, config, 90)) << core::describe(config);
  }
}

// The largest blocks keep the most in shared memory, and these totals fill it to the byte.
TEST(Objections, LeaveOnlyTiledKernelsThatCompile) {
  for (const core::Problem& flat : {problem_of(REDUX_OP_ARGMAX, REDUX_DTYPE_F32, 0),
                                    problem_of(REDUX_OP_STATS, REDUX_DTYPE_I64, 0)}) {
    for (const core::StrategyInfo& strategy : core::strategies()) {
      const core::Problem problem = flat.at({strategy.layouts.front(), 1, 0});
      if (problem.shape.layout == core::Layout::flat || !strategy.serves(problem)) continue;
      core::Config config{.strategy = strategy.id, .block_size = 1024, .unroll = 1};
      if (config.takes_short_runs()) config.elements_per_thread = config.batch_elements(flat.dtype);
      while (config.block_size > 64 && core::objection(config, problem)) config.block_size /= 2;
      EXPECT_NO_THROW(core::compile_kernel(problem, config, 90))
          << core::kernel_name(problem, config);
    }
  }
}

// Two operands of one byte each take the most paths through the loads.
TEST(Operands, CompileAPairOfBytesUnderEveryStrategy) {
  for (const core::StrategyInfo& strategy : core::strategies()) {
    const core::Config config{.strategy = strategy.id, .block_size = 64, .unroll = 1};
    for (const core::Problem& problem : served_by(strategy, REDUX_OP_DOT, REDUX_DTYPE_F8E5M2))
      EXPECT_NO_THROW(core::compile_kernel(problem, config, 90))
          << core::kernel_name(problem, config);
  }
}

INSTANTIATE_TEST_SUITE_P(Nvrtc, Templates, testing::Values(70, 75, 90, 120),
                         testing::PrintToStringParamName());

TEST(KernelNames, TellTheirProblems) {
  std::vector<core::Problem> problems = {
      problem_of(REDUX_OP_SUM, REDUX_DTYPE_F16, 0, REDUX_MODE_EXACT),
      core::resolve({REDUX_OP_DOT, REDUX_DTYPE_F32, REDUX_DTYPE_F64}),
      problem_of(core::skipping_nan(REDUX_OP_VAR), REDUX_DTYPE_BF16, 0)};
  for (const core::OpInfo& op : core::ops) problems.push_back(problem_of(op.id, REDUX_DTYPE_I8, 0));
  for (const core::Problem& problem : problems) {
    EXPECT_EQ(core::family_of_kernel(core::kernel_name(problem, {})), problem);
  }
  EXPECT_EQ(core::family_of_kernel("redux_median_f32_f32_single"), std::nullopt);
}

TEST(Tunables, EachChangeTheGeneratedCode) {
  const core::Config base{.strategy = core::Strategy::atomic, .elements_per_thread = 32};
  const std::map<std::string_view, int> changes = {{"strategy", int(core::Strategy::ticket)},
                                                   {"block_size", 128},
                                                   {"elements_per_thread", 64},
                                                   {"unroll", 2},
                                                   {"vector_bytes", 8},
                                                   {"load_hint", 1},
                                                   {"block_stage", 1},
                                                   {"atomic_scope", 1}};
  std::set<std::string> bodies;
  const auto add = [&](const core::Config& config) {
    std::string ptx = Listing(f32_sum(0), config, 90).ptx;
    const std::string name = core::kernel_name(f32_sum(0), config);
    for (std::size_t at = 0; (at = ptx.find(name)) != std::string::npos;)
      ptx.erase(at, name.size());
    bodies.insert(ptx);
  };
  add(base);
  for (const auto& [name, value] : changes) {
    core::Config changed = base;
    core::tunable_named(name).set(changed, value);
    add(changed);
  }
  EXPECT_EQ(bodies.size(), changes.size() + 1);
}

class CompileCache : public testing::Test {
 protected:
  std::filesystem::path only_entry() const {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(folder / "cache")) {
      if (entry.is_regular_file()) return entry;
    }
    return {};
  }

  ScratchFolder folder;
  ScopedVariable cache{"REDUX_CACHE", folder / "cache"};
  std::string source = "extern \"C\" __global__ void k() {}";
};

TEST_F(CompileCache, ServesASecondRequestWithoutCompiling) {
  core::compile_cached("k", "#line 1 \"one.cu\"\n" + source, 90);
  const auto written = std::filesystem::last_write_time(only_entry());
  EXPECT_TRUE(core::is_cached("k", "#line 1 \"another name.cu\"\n" + source, 90));
  core::compile_cached("k", source, 90);
  EXPECT_EQ(std::filesystem::last_write_time(only_entry()), written);
  EXPECT_FALSE(core::is_cached("k", source, 80));
}

TEST_F(CompileCache, ServesNoOtherSourceOrHeaderUnderTheSameName) {
  core::compile_cached("k", source, 90);
  EXPECT_THAT([] { core::compile_cached("k", "this would not compile", 90); },
              throws_with("kernel.cu(1)"));
  const auto with_header = [&](const char* text) {
    core::compile_cached("k", "#include \"h\"\n" + source, 90, {{{"h", text}}});
  };
  with_header("");
  EXPECT_THAT([&] { with_header("nor would this"); }, throws_with("h(1)"));
}

TEST(StoredCubin, IsFreshOnlyForTheSourceThatItWasMadeFrom) {
  const core::Config config = config_of(core::Strategy::multipass);
  const db::Cubin cubin = core::compile_kernel(f32_sum(0), config, 90);
  EXPECT_TRUE(core::is_fresh(cubin, f32_sum(1000), config));
  EXPECT_FALSE(core::is_fresh(cubin, problem_of(REDUX_OP_MAX, REDUX_DTYPE_F32, 0), config));
}

TEST_F(CompileCache, MendsADamagedEntry) {
  const auto image = core::compile_cached("k", source, 90);
  const std::string whole = *core::read_file(only_entry());
  for (const std::string& damaged : {std::string(), whole.substr(0, 100), "?" + whole.substr(1)}) {
    core::replace_file(only_entry(), damaged);
    EXPECT_EQ(core::compile_cached("k", source, 90), image);
    EXPECT_EQ(core::read_file(only_entry()), whole);
  }
}

TEST_F(CompileCache, IsNotNeeded) {
  core::replace_file(folder / "cache", "a file where the folder should be");
  EXPECT_THAT(core::compile_cached("k", source, 90), Not(testing::IsEmpty()));
}

TEST_F(CompileCache, LeavesSignalHandlersAsTheyWere) {
  struct sigaction ours {};
  ours.sa_sigaction = [](int, siginfo_t*, void*) {};
  ours.sa_flags = SA_SIGINFO;
  struct sigaction before {};
  sigaction(SIGINT, &ours, &before);
  core::compile_cached("k", source, 90);
  struct sigaction after {};
  sigaction(SIGINT, &before, &after);
  EXPECT_EQ(after.sa_sigaction, ours.sa_sigaction);
  EXPECT_NE(after.sa_flags & SA_SIGINFO, 0);
}

}  // namespace
}  // namespace redux::test
