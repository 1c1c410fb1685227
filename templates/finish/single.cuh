// Stage 4, `single`: one block does everything. The quickest for small inputs.
#pragma once

#include "templates/core/block.cuh"
#include "templates/finish/result.cuh"
#include "templates/source/sweep.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
struct Single {
  static void run(const Arguments& arguments) {
    touch_outputs(arguments);
    const auto total = reduce_block<Op, Tuning>(fold_input<Op, Tuning>(arguments));
    if (thread_index() == 0) store_result<Op>(arguments, total);
  }
};

}  // namespace redux::kernel
