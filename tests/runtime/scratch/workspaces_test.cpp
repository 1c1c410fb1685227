// Where calls get their scratch memory, over the scripted driver.
#include <set>

#include "runtime/src/scratch/stream_workspaces.hpp"
#include "tests/fake_cuda/backstage.hpp"
#include "tests/runtime/api/api_test.hpp"

namespace redux::test {
namespace {

using core::StreamWorkspaces;

int allocations() { return driver_calls("MemMap") + driver_calls("MemAllocFromPoolAsync"); }

class Workspaces : public Api {
 protected:
  void TearDown() override {
    run_kernels_with(nullptr);
    Api::TearDown();
  }

  int allocations_for(int streams) {
    const int before = allocations();
    for (int i = 0; i < streams; ++i) plan(input, total, make_stream());
    return allocations() - before;
  }

  // The partials that a call is launched with.
  static const char* partials_of(const std::function<void()>& call) {
    static const void* partials = nullptr;
    run_kernels_with([](const char*, const CUlaunchConfig&, void** parameters) {
      partials = static_cast<const kernel::Arguments*>(*parameters)->partials;
    });
    call();
    return static_cast<const char*>(partials);
  }

  Plan plan = Library{table_with(64)}.plan(problem);
};

TEST_F(Workspaces, APlanNeitherLoadsNorAllocatesNorWaitsAfterAStreamsFirstUse) {
  CUstream stream = make_stream();
  const int loads = driver_calls("LibraryLoadData");
  plan(input, total, stream);
  const std::array before = {allocations(), driver_calls("StreamSynchronize")};
  for (int i = 0; i < 10; ++i) plan(input, total, stream);
  EXPECT_THAT(before, testing::ElementsAre(allocations(), driver_calls("StreamSynchronize")));
  EXPECT_EQ(driver_calls("LibraryLoadData"), loads);
}

TEST_F(Workspaces, PassToAnotherStreamOnlyOnceTheirWorkHasEnded) {
  EXPECT_LE(allocations_for(StreamWorkspaces::capacity), StreamWorkspaces::capacity + 1);
  EXPECT_EQ(allocations_for(2 * StreamWorkspaces::passed_on), 0);

  // Now nothing ends, so past the bound each call brings scratch of its own, and frees it.
  const ScopedVariable script("FAKE_CUDA", "stall=1");
  EXPECT_EQ(allocations_for(StreamWorkspaces::passed_on), 0);
  const int frees = driver_calls("MemFreeAsync");
  const int copies = driver_calls("MemcpyDtoHAsync");
  EXPECT_EQ(allocations_for(100), 100);
  EXPECT_EQ(driver_calls("MemFreeAsync"), frees + 100);
  EXPECT_LE(driver_calls("MemcpyDtoHAsync"), copies + 10);
}

TEST_F(Workspaces, ServeManyStreamsInTurnWithFewWaits) {
  std::array<CUstream, 140> streams{};
  for (CUstream& stream : streams) plan(input, total, stream = make_stream());
  const int waits = driver_calls("StreamSynchronize");
  const int before = allocations();
  for (int i = 0; i < 1400; ++i) plan(input, total, streams.at(i % streams.size()));
  for (int i = 0; i < 1400; ++i) plan(input, total, make_stream());
  EXPECT_LE(driver_calls("StreamSynchronize") - waits, 2800 / 32);
  EXPECT_EQ(allocations(), before);
}

TEST_F(Workspaces, ComeFromThePoolWherePagesCannotBeMapped) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const ScopedVariable script("FAKE_CUDA", "vmm=0");
  const auto uses_pool = [&] {
    plan(input, total);
    return *total == 2 * size && driver_calls("MemMap") == 0 && allocations() == 1;
  };
  EXPECT_EXIT(std::_Exit(uses_pool() ? 0 : 1), testing::ExitedWithCode(0), "");
}

TEST_F(Workspaces, OfTheCallerAreNeverSharedByTwoStreams) {
  char* memory = on_device<char>(Workspace::bytes());
  Workspace theirs(memory, Workspace::bytes());
  Workspace ours;
  const std::array streams = {make_stream(), make_stream()};
  const auto partials = [&](Workspace& workspace, int stream) {
    return partials_of([&] { plan(input, total, streams.at(stream), workspace); });
  };
  const char* first = partials(theirs, 0);
  EXPECT_LT(std::size_t(first - memory), Workspace::bytes());
  EXPECT_NE(partials(theirs, 1), first);
  EXPECT_EQ(partials(theirs, 0), first);
  EXPECT_NE(partials(ours, 0), partials(ours, 1));
}

}  // namespace
}  // namespace redux::test
