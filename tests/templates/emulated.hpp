// The real templates, built for the host, and a way to launch them there.
#pragma once

#include <memory>
#include <vector>

#include "runtime/src/launch/launch.hpp"
#include "tests/support/cases.hpp"

namespace redux::test {

struct Emulated {
  using Pass = void (*)(const kernel::Arguments&);
  core::Problem problem;
  core::Config config;
  Pass first_pass;
  Pass second_pass;
};

// Every operator, under one strategy or another.
const std::vector<Emulated>& emulated_kernels();

// A GPU of two SMs, with one workspace for all its calls.
class Emulator {
 public:
  // The kernel's config may have its run-time tunables changed.
  tuner::Answer run(const Emulated& kernel, const Case& given);
  // The bits of its value.
  std::uint64_t value_of(const Emulated& kernel, const std::vector<Number>& numbers,
                         core::Dtype dtype, unsigned offset = 0);
  void launch(const Emulated& kernel, std::uint64_t size, const core::Buffers& buffers);

 private:
  std::unique_ptr<kernel::Workspace> workspace_ = std::make_unique<kernel::Workspace>();
  unsigned calls_ = 0;
};

}  // namespace redux::test
