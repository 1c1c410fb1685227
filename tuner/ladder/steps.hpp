// The steps of the ladder, and the launches that make one call of each. It needs no GPU.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/src/cuda/module.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner::ladder {

// How the blocks' results become one.
enum class Finish { in_place, passes, thread_atomics, warp_atomics, block_atomics, barrier };

struct Step {
  std::string_view label;
  std::string_view name;
  Finish finish;
  unsigned loads = 1;  // of a thread, in a pass
  Op op = REDUX_OP_SUM;

  std::string kernel() const { return "ladder_" + std::string(name); }
};

inline constexpr auto steps = std::to_array<Step>({
    {"0", "pairwise", Finish::in_place},
    {"1", "modulo", Finish::passes},
    {"2", "strided", Finish::passes},
    {"3", "sequential", Finish::passes},
    {"4", "add_on_load", Finish::passes, 2},
    {"5", "last_warp", Finish::passes, 2},
    {"6", "last_warp_only", Finish::passes},
    {"7a", "atomic_thread", Finish::thread_atomics},
    {"7b", "atomic_warp", Finish::warp_atomics},
    {"7c", "atomic_block", Finish::block_atomics},
    {"7d", "atomic_max", Finish::block_atomics, 1, REDUX_OP_MAX},
    {"8", "grid_barrier", Finish::barrier},
});

inline constexpr auto block_sizes = std::to_array<unsigned>({64, 128, 256, 512, 1024});

inline const Step& step_of(const Rung& rung) { return steps.at(rung.step); }

struct Call {
  const float* input = nullptr;
  std::uint64_t size = 0;
  float* result = nullptr;
  float* scratch = nullptr;  // of scratch_floats(), holding anything
};

struct Launch {
  std::string kernel;
  Grid grid;
  std::array<std::uint64_t, 4> parameters;  // each is an address or a size_t
};

std::uint64_t scratch_floats(const Rung& rung, std::uint64_t size);

// How many atomics on the result a call makes.
std::uint64_t atomic_count(const Rung& rung, std::uint64_t size);

// The dynamic shared memory of each block.
unsigned shared_bytes(const Rung& rung);

// In order. The GPU can hold `resident_blocks` of the step's kernel at once.
std::vector<Launch> launches(const Rung& rung, const Call& call, unsigned resident_blocks);

}  // namespace redux::tuner::ladder
