// Runs the hosted kernels through the runtime's own launch function.
#pragma once

#include <memory>
#include <vector>

#include "runtime/src/cuda/context.hpp"
#include "runtime/src/launch/launch.hpp"
#include "tests/support/cases.hpp"
#include "tests/templates/hosted.hpp"

namespace redux::test {

// A GPU of two SMs, with one workspace for all its calls. A kernel's config may have its launch
// arguments changed.
class Emulator {
 public:
  Emulator();

  tuner::Answer run(const Hosted& kernel, const Case& given);
  // The bits of its value.
  std::uint64_t value_of(const Hosted& kernel, const std::vector<Number>& numbers,
                         core::Dtype dtype, unsigned offset = 0);
  // It fills in the problem. Without `has_state`, as a captured call is. Gives whether its blocks
  // shared any memory.
  bool launch(const Hosted& kernel, const core::Shape& shape, core::Reduction reduction,
              bool has_state = true);
  void cut_by_index(const Hosted& kernel, const core::Reduction& reduction, kernel::i64* offsets,
                    int* fault);

  static void start_blocks_from_the_last();

 private:
  core::ContextScope context_{core::gpus().front()};
  core::Gpu gpu_ = context_.gpu();
  std::unique_ptr<kernel::State> state_ = std::make_unique<kernel::State>();
  kernel::u64 calls_ = 0;
};

}  // namespace redux::test
