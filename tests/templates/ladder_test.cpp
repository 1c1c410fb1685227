// The ladder's kernels on the host, launched as the tuner launches them.
#include <map>

#include "tests/support/ladder_cases.hpp"
#include "tests/templates/plain_cuda.hpp"
// The kernels, which need the words above.
#include "templates/ladder/0_pairwise.cuh"
#include "templates/ladder/1_modulo.cuh"
#include "templates/ladder/2_strided.cuh"
#include "templates/ladder/6_last_warp_only.cuh"
#include "templates/ladder/7_atomic_max.cuh"
#include "templates/ladder/7_atomic_sum.cuh"
#include "templates/ladder/8_grid_barrier.cuh"

namespace redux::test {
namespace {

namespace ladder = tuner::ladder;
using Words = decltype(ladder::Launch::parameters);

template <class... Parameters>
std::function<void(const Words&)> taking_words(void (*kernel)(Parameters...)) {
  return [kernel](const Words& words) {
    [&]<std::size_t... i>(std::index_sequence<i...>) {
      kernel(std::bit_cast<Parameters>(words.at(i))...);
    }
    (std::index_sequence_for<Parameters...>{});
  };
}

#define KERNEL(name) \
  { "ladder_" #name, taking_words(ladder_##name) }
const std::map<std::string, std::function<void(const Words&)>> kernels = {
    KERNEL(clear),        KERNEL(clear_max),      KERNEL(copy),          KERNEL(pairwise),
    KERNEL(modulo),       KERNEL(strided),        KERNEL(sequential),    KERNEL(add_on_load),
    KERNEL(last_warp),    KERNEL(last_warp_only), KERNEL(atomic_thread), KERNEL(atomic_warp),
    KERNEL(atomic_block), KERNEL(atomic_max),     KERNEL(grid_barrier)};

// The sanitizers guard the ends of the input and the scratch memory.
float reduce_as_fibers(const tuner::Rung& rung, const std::vector<float>& numbers) {
  constexpr unsigned resident_blocks = 3;
  static unsigned seed = 0;
  const std::vector<float> input(numbers.begin(), numbers.end());
  std::vector<float> scratch(ladder::scratch_floats(rung, input.size()), NAN);
  float result = 12345;
  for (const ladder::Launch& launch : ladder::launches(
           rung, {input.data(), input.size(), &result, scratch.data()}, resident_blocks)) {
    gridDim.x = launch.grid.blocks;
    blockDim.x = launch.grid.block_size;
    const auto thread = [&] {
      fibers::note_wait();  // an ordinary launch has waited already
      resume_thread();
      kernels.at(launch.kernel)(launch.parameters);
      pause_thread([] {});
    };
    EXPECT_NE(fibers::run({gridDim.x, blockDim.x, resident_blocks, ++seed}, thread),
              fibers::Ending::never)
        << launch.kernel << " never ended";
  }
  EXPECT_EQ(input, numbers);
  return result;
}

using Ladder = testing::TestWithParam<std::size_t>;

TEST_P(Ladder, IsRightAtAnySize) {
  const std::size_t loads = ladder::steps.at(GetParam()).loads;
  expect_right_answers({GetParam(), 64}, 64 * loads * 64 * loads + 77, reduce_as_fibers);
  expect_right_answers({GetParam(), 256}, 1001, reduce_as_fibers);
}

TEST_P(Ladder, LaunchesEnoughThreadsBeyond32Bits) {
  constexpr std::uint64_t size = (std::uint64_t{1} << 33) + 5;
  const ladder::Step& step = ladder::steps.at(GetParam());
  const auto all = ladder::launches({GetParam(), 64}, {.size = size}, 100);
  const core::Grid grid = std::ranges::find(all, step.kernel(), &ladder::Launch::kernel)->grid;
  if (step.finish == ladder::Finish::barrier) {
    EXPECT_EQ(grid.blocks, 100);
    EXPECT_EQ(grid.start, core::Start::together);
  } else {
    const unsigned each = step.finish == ladder::Finish::in_place ? 2 : step.loads;
    EXPECT_EQ(grid.blocks, size / (64 * each) + 1);
  }
}

INSTANTIATE_TEST_SUITE_P(, Ladder, every_ladder_step(), ladder_step_name);

}  // namespace
}  // namespace redux::test
