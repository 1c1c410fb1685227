// Stage 4, `multipass`: the blocks store partials, and a second kernel of one block combines them.
// It keeps no state between calls.
#pragma once

#include "templates/finish/partials.cuh"
#include "templates/finish/result.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
struct Multipass {
  using Partials = PlainPartials<typename Op::Accumulator>;

  static void run(const Arguments& arguments) {
    let_second_pass_start();
    store_partial(arguments);
  }

  static void second_pass(const Arguments& arguments) {
    await_previous_kernel();
    combine_partials(arguments);
  }

  static void store_partial(const Arguments& arguments) {
    const auto partial = reduce_block<Op, Tuning>(fold_input<Op, Tuning>(arguments));
    if (thread_index() == 0) Partials(arguments).put(block_index(), partial);
  }

  static void combine_partials(const Arguments& arguments) {
    const auto chained = chain_partials<Op, Tuning>(arguments.blocks, Partials(arguments));
    const auto total = reduce_block<Op, Tuning>(chained);
    if (thread_index() == 0) store_result<Op>(arguments, total);
  }
};

}  // namespace redux::kernel
