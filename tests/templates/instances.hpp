// Builds the real templates for the host, one kernel at a time.
#pragma once

#include "templates/finish/atomic.cuh"
#include "templates/finish/mailbox.cuh"
#include "templates/finish/single.cuh"
#include "templates/ops/mapped.cuh"
#include "tests/templates/emulated.hpp"

namespace redux::test {

using namespace kernel;
using core::Strategy;

// Three shapes that between them try every compile-time tunable.
template <class T, int shape, bool has_warp_atomics = false>
struct Tuning {
  static constexpr int block_size = shape == 1 ? 96 : 64;
  static constexpr int unroll = shape + 1;
  static constexpr int vector_bytes = shape == 2 ? greater<int>(4, sizeof(T)) : 16;
  static constexpr int elements_per_thread =
      (shape == 2 ? 2 : 1) * unroll * vector_bytes / sizeof(T);
  static constexpr auto load_hint = LoadHint::plain;
  static constexpr auto block_stage = shape == 1 ? BlockStage::tree : BlockStage::shuffle;
  static constexpr auto atomic_scope = has_warp_atomics ? AtomicScope::warp : AtomicScope::block;

  static core::Config config(Strategy strategy) {
    return {strategy,     block_size, elements_per_thread, unroll,
            vector_bytes, load_hint,  block_stage,         atomic_scope};
  }
};

template <class Op, Strategy strategy, int shape>
Emulated instance(const core::Problem& problem) {
  using T = Tuning<typename Op::Element, shape,
                   shape == 2 && strategy == Strategy::atomic && Atomic<Op, void>::is_native>;
  Emulated made{core::resolve(problem), T::config(strategy)};
  if constexpr (strategy == Strategy::single) made.first_pass = Single<Op, T>::run;
  if constexpr (strategy == Strategy::atomic) made.first_pass = Atomic<Op, T>::run;
  if constexpr (strategy == Strategy::ticket) made.first_pass = Ticket<Op, T>::run;
  if constexpr (strategy == Strategy::mailbox) made.first_pass = Mailbox<Op, T>::run;
  if constexpr (strategy == Strategy::multipass) {
    made.first_pass = Multipass<Op, T>::run;
    made.second_pass = Multipass<Op, T>::second_pass;
  }
  return made;
}

// The strategy and the shape go round as `turn` rises.
template <template <class, class, bool> class Op, int turn, class T, class Total,
          bool skips_nan = false>
Emulated in_turn(core::Op op, core::Dtype dtype) {
  const core::Problem problem{skips_nan ? core::skipping_nan(op) : op, dtype, REDUX_DTYPE_AUTO};
  constexpr bool takes_two = requires(Vector<T, 8> vector) {
    Op<f32, f32, false>::fold_pair(vector, vector);
  };
  if constexpr (is_f8<T> && !takes_two) {
    return instance<Widened<T, Op<f16, Total, skips_nan>>, Strategy(turn % 5), turn % 3>(problem);
  } else {
    return instance<Op<T, Total, skips_nan>, Strategy(turn % 5), turn % 3>(problem);
  }
}

// Each in a file of its own, so that they compile side by side.
std::vector<Emulated> sums_and_extremes();
std::vector<Emulated> other_operators();

}  // namespace redux::test
