// Many threads in the library at once. The answers show little without ThreadSanitizer.
#include <latch>
#include <thread>

#include "runtime/src/cuda/context.hpp"
#include "runtime/src/scratch/stream_workspaces.hpp"
#include "runtime/src/system/files.hpp"
#include "tests/runtime/api/api_test.hpp"

namespace redux::test {
namespace {

constexpr int thread_count = 8;

// Each thread gets its number, and all start together.
void on_every_thread(const std::function<void(int)>& work) {
  std::latch start(thread_count);
  std::array<std::jthread, thread_count> threads;
  for (int i = 0; i < thread_count; ++i) {
    threads[i] = std::jthread([&, i] {
      // Most have a context, since finding one takes a lock that would hide races.
      std::optional<core::ContextScope> context;
      if (i % 4 != 0) context.emplace(core::gpus().front());
      start.arrive_and_wait();
      EXPECT_NO_THROW(work(i));
    });
  }
}

class Threads : public Api {
 protected:
  // What `call` writes to the thread's own output, which is cleared first.
  float answer(int thread, const std::function<void(float*)>& call) const {
    outputs[thread] = 0;
    call(outputs + thread);
    return outputs[thread];
  }

  float* outputs = on_device<float>(thread_count);
};

TEST_F(Threads, MakeTheirFirstCallsAtOnceWithAnEmptyCache) {
  const ScopedVariable cache("REDUX_CACHE", folder / "cache");
  on_every_thread([&](int thread) {
    const Op op = thread % 2 == 0 ? Op::sum : Op::max;
    EXPECT_EQ(answer(thread, [&](float* out) { reduce(op, input, size, out); }),
              op == Op::sum ? 2 * size : 2);
  });
}

TEST_F(Threads, ShareALibraryWhileItMeetsNewProblemsAndRecordsThem) {
  const ScopedVariable record("REDUX_RECORD", folder / "record.csv");
  const Library library{table_with(64)};
  constexpr int sizes = 50;
  on_every_thread([&](int thread) {
    for (int turn = 0; turn < sizes; ++turn) {
      const std::size_t count = size - (turn + 7 * thread) % sizes;
      EXPECT_EQ(answer(thread, [&](float* out) { library.sum(input, count, out); }), 2 * count);
    }
  });
  EXPECT_EQ(std::ranges::count(*core::read_file(folder / "record.csv"), '\n'), 1 + sizes);
}

TEST_F(Threads, ShareAPlanOverARangeAndOneStream) {
  problem.shape = size / 2;
  problem.up_to = size;
  const Plan plan = Library{table_with(64)}.plan(problem);
  CUstream stream = make_stream();
  on_every_thread([&](int thread) {
    for (std::size_t count = size - thread; count > size - 200; count -= 3) {
      EXPECT_EQ(answer(thread, [&](float* out) { plan(input, count, out, stream); }), 2 * count);
      EXPECT_EQ(plan.choice().match, Match::nearest_shape);
    }
  });
}

TEST_F(Threads, TakeWorkspacesFromEachOtherPastTheBound) {
  const Plan plan = Library{table_with(64)}.plan(problem);
  std::array<CUstream, 2 * core::StreamWorkspaces::capacity> streams{};
  for (CUstream& stream : streams) stream = make_stream();
  on_every_thread([&](int thread) {
    for (std::size_t turn = thread; turn < 3 * streams.size(); turn += thread_count) {
      CUstream stream = streams[turn % streams.size()];
      EXPECT_EQ(answer(thread, [&](float* out) { plan(input, out, stream); }), 2 * size);
    }
  });
}

TEST_F(Threads, RunWhileOthersDestroyLibrariesPlansAndWorkspaces) {
  const std::string table = table_with(64);
  on_every_thread([&](int thread) {
    for (int turn = 0; turn < 10; ++turn) {
      const Plan plan = Library{table}.plan(problem);
      Workspace workspace;
      EXPECT_EQ(answer(thread, [&](float* out) { plan(input, out, nullptr, workspace); }),
                2 * size);
    }
  });
}

TEST_F(Threads, DefineOperatorsAndAgreeOnTheirIds) {
  const std::string source = *core::read_file(REDUX_ROOT "/examples/operators/plain_sum.cu");
  std::array<Op, thread_count> ops{};
  on_every_thread([&](int thread) {
    EXPECT_NE(define_operator(source + "// " + std::to_string(thread)), define_operator(source));
    ops[thread] = define_operator(source);
    EXPECT_EQ(answer(thread, [&](float* out) { reduce(ops[thread], input, size, out); }), 2 * size);
  });
  EXPECT_THAT(ops, testing::Each(ops[0]));
}

TEST_F(Threads, EachReadTheirOwnError) {
  on_every_thread([&](int thread) {
    const int bad = 7000 + thread;
    for (int turn = 0; turn < 100; ++turn) {
      EXPECT_THAT([&] { reduce(Op(bad), input, size, total); },
                  throws_with<Error>(std::to_string(bad) + " is not a valid operator"));
    }
  });
}

}  // namespace
}  // namespace redux::test
