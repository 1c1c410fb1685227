// Stage 4, `ticket`: as `multipass`, but the last block to arrive does the second pass itself.
#pragma once

#include "templates/finish/multipass.cuh"

namespace redux::kernel {

// Called by one thread of each block. Its release publishes what the block wrote before, and its
// acquire lets the last block see what all the others wrote. The count wraps back to zero.
inline bool arrives_last(const Arguments& arguments) {
  const u32 last = arguments.blocks - 1;
  return increment_acq_rel(&arguments.workspace->state.arrivals, last) == last;
}

template <class Op, class Tuning>
struct Ticket {
  static void run(const Arguments& arguments) {
    Multipass<Op, Tuning>::run(arguments);
    // The barrier extends thread 0's acquire to the rest of its block.
    if (sync_block_any(thread_index() == 0 && arrives_last(arguments))) {
      Multipass<Op, Tuning>::combine_partials(arguments);
    }
  }
};

}  // namespace redux::kernel
