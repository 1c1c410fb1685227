// The end of every strategy: one thread narrows the total and stores it.
#pragma once

#include "templates/store.cuh"

namespace redux::kernel {

// Reads the arguments that store_result() needs, so that it will find them in the constant cache.
// The assembler drops a read that has no effect, so they feed a test that no real call passes.
inline void touch_outputs(const Arguments& arguments) {
  trap_if(both(arguments.receipt == 1, arguments.value == arguments.second));
}

// Call it only once every use of the workspace has been issued.
template <class Op>
inline void store_result(const Arguments& arguments, typename Op::Accumulator total) {
  store_total<Op>({arguments, 0}, total);
  // No fence, which would delay every call: the host also checks that the state is clear.
  if (arguments.receipt) arguments.workspace->receipt = arguments.receipt;
}

}  // namespace redux::kernel
