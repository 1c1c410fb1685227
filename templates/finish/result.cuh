// The end of a call: its last block narrows the total, stores it, and leaves the receipt.
#pragma once

#include "templates/core/store.cuh"

namespace redux::kernel {

// Called by one thread of each block. Its release publishes what the block wrote before, and its
// acquire lets the last block see what all the others wrote. The count wraps back to zero.
inline bool arrives_last(const Arguments& arguments, u32 blocks) {
  return increment_acq_rel(&arguments.state->arrivals, blocks - 1) == blocks - 1;
}

inline bool arrives_last(const Arguments& arguments) {
  return arrives_last(arguments, arguments.blocks);
}

// Called by one thread, behind a barrier that follows its block's last use of the workspace. The
// release puts those uses before any by the stream that takes the workspace over.
inline void leave_receipt(const Arguments& arguments) {
  if (arguments.receipt.to) store_release(arguments.receipt.to, arguments.receipt.number);
}

// Reads the arguments that store_result() needs, so that it will find them in the constant cache.
// The assembler drops a read that has no effect, so they feed a test that no real call passes.
inline void touch_outputs(const Arguments& arguments) {
  const bool is_misaligned = reinterpret_cast<u64>(arguments.receipt.to) == 1;
  trap_if(both(is_misaligned, arguments.value == arguments.second));
}

template <class Op>
inline void store_result(const Arguments& arguments, typename Op::Accumulator total) {
  store_total<Op>({arguments, 0}, total);
  leave_receipt(arguments);
}

}  // namespace redux::kernel
