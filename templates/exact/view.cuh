// An exact sum of a whole view: `multipass`, with a part of the one run for each block.
#pragma once

#include "templates/exact/finish.cuh"
#include "templates/shapes/pieces.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
inline typename Op::Accumulator fold_input(const ViewArguments& arguments) {
  await_previous_kernel();
  return PieceFolder<Op, Tuning>(arguments, 0, thread_index(), Tuning::block_size)
      .total(block_index());
}

template <class Op, class Tuning>
using ExactViewRows = ExactMultipass<Op, Tuning>;

}  // namespace redux::kernel
