// The real templates, built for the host, and a way to launch them there.
#pragma once

#include <memory>
#include <vector>

#include "runtime/src/model/config.hpp"
#include "templates/abi.cuh"
#include "tuner/measure/dataset.hpp"

namespace redux::test {

struct Emulated {
  using Pass = void (*)(const kernel::Arguments&);
  core::Problem problem;
  core::Config config;
  Pass first_pass;
  Pass second_pass;
};

// Every operator and dtype under some strategy, and a few under every strategy.
const std::vector<Emulated>& emulated_kernels();

// A GPU of two SMs, with one workspace for all its calls.
class Emulator {
 public:
  // The kernel's config may have its run-time tunables changed.
  tuner::Answer run(const Emulated& kernel, const std::vector<std::uint8_t>& bytes, unsigned offset,
                    core::Dtype value_dtype);

 private:
  std::unique_ptr<kernel::Workspace> workspace_ = std::make_unique<kernel::Workspace>();
  unsigned calls_ = 0;
};

}  // namespace redux::test
