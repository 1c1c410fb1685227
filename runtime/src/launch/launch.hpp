// The one function that launches a config. The tuner times through it, and users' calls end in it.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/src/cuda/gpu.hpp"
#include "runtime/src/strategies/strategy.hpp"

namespace redux::core {

struct Kernel {
  CUkernel first_pass = nullptr;
  CUkernel second_pass = nullptr;
  CUkernel cutter = nullptr;        // turns an index or keys into offsets
  kernel::OperatorTraits traits{};  // only of a user's operator
};

// Loads the config's cubin into the current context.
Kernel load_kernel(const Problem& problem, const Config& config,
                   std::span<const std::uint8_t> image);

// The memory that a call's blocks share. A stateless config needs only `partials`.
struct Scratch {
  void* partials = nullptr;
  kernel::State* state = nullptr;
  kernel::Receipt receipt{};
};

struct Target {
  const Gpu& gpu;
  CUstream stream;
  bool is_captured = false;
};

void launch(const Kernel& kernel, const Config& config, const Reduction& reduction,
            const Scratch& scratch, const Target& target);

// Turns the reduction's index into offsets. If that is unsorted or out of range, `fault` ends as 1
// in place of 0, and a row that is at fault follows the offsets.
void launch_by_index(const Kernel& kernel, const Reduction& reduction, kernel::i64* offsets,
                     int* fault, const Target& target);

}  // namespace redux::core
