#include "tuner/search/compile_pool.hpp"

#include "tests/support/samples.hpp"
#include "tests/support/scratch.hpp"
#include "tuner/search/space.hpp"

namespace redux::test {
namespace {

// The progress of `export` and `compile` follows their own order, and would stall under another.
TEST(CompilePool, StartsKernelsInTheOrderOfSubmission) {
  constexpr int most_threads = 16;
  const ScratchFolder folder;
  const ScopedVariable cache("REDUX_CACHE", folder / "cache");
  const core::Problem sum = f32_sum(1000);
  const core::Problem max = problem_of(REDUX_OP_MAX, REDUX_DTYPE_F32, 1000);
  ASSERT_LT(sum.family(), max.family());

  tuner::CompilePool pool;
  std::vector<tuner::FutureCubin> earlier;
  for (const core::Config& config : tuner::Space(tuner::Effort::normal).kernels(max)) {
    if (earlier.size() < 2 * most_threads + 1) earlier.push_back(pool.submit(max, config, 90));
  }
  pool.submit(sum, config_of(core::Strategy::multipass), 90).get();

  const auto is_done = [](const tuner::FutureCubin& cubin) {
    return cubin.wait_for(tuner::Seconds(0)) == std::future_status::ready;
  };
  EXPECT_GT(std::ranges::count_if(earlier, is_done), most_threads);
}

}  // namespace
}  // namespace redux::test
