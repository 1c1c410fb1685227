// Stage 4, `ticket`: as `multipass`, but the last block to arrive does the second pass itself.
#pragma once

#include "templates/finish/multipass.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
struct Ticket {
  static void run(const Arguments& arguments) {
    Multipass<Op, Tuning>::store_partial(arguments);
    // The barrier extends thread 0's acquire to the rest of its block.
    if (sync_block_any(thread_index() == 0 && arrives_last(arguments))) {
      Multipass<Op, Tuning>::combine_partials(arguments);
    }
  }
};

}  // namespace redux::kernel
