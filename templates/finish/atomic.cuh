// Stage 4, `atomic`: blocks or warps combine into one cell of the workspace, in any order, and the
// last block to arrive moves the cell to the output.
#pragma once

#include "templates/core/block.cuh"
#include "templates/finish/result.cuh"
#include "templates/source/sweep.cuh"

namespace redux::kernel {

// A cell that the operator updates with one instruction. For an f32 sum it is an f64, which keeps
// the error bound and the subnormals that an f32 atomic would flush.
template <class Op>
struct NativeCell {
  using Accumulator = typename Op::Accumulator;
  using Wide = typename WideOf<Op>::Type;
  State& state;

  void add(Accumulator value) const {
    Op::combine_atomically(reinterpret_cast<Wide*>(state.cell), value);
  }

  Accumulator take() const {
    const auto total = bit_cast<Wide>(Bits<Wide>(load_relaxed(state.cell)));
    store_relaxed(state.cell, 0);
    return Accumulator(total);
  }
};

// A cell of any size behind a compare-and-swap lock. It holds the total XOR the identity, so that
// zero bytes mean empty. The holder of the lock waits for nobody, so any schedule makes progress.
template <class Op>
struct LockedCell {
  using Accumulator = typename Op::Accumulator;
  State& state;

  void add(Accumulator value) const {
    // Acquire and release hand the cell's plain reads and writes from one holder to the next.
    while (!try_lock_acquire(&state.lock)) {
    }
    cell() = toggle(Op::combine(toggle(cell()), value));
    unlock_release(&state.lock);
  }

  Accumulator take() const {
    const Accumulator total = toggle(cell());
    cell() = toggle(Op::identity());
    return total;
  }

  Accumulator& cell() const { return *reinterpret_cast<Accumulator*>(state.cell); }

  static Accumulator toggle(Accumulator value) {
    auto words = bit_cast<Words<Accumulator>>(value);
    const auto identity = bit_cast<Words<Accumulator>>(Op::identity());
#pragma unroll
    for (int i = 0; i < words.count; ++i) words.word[i] ^= identity.word[i];
    return bit_cast<Accumulator>(words);
  }
};

template <class Op, class Tuning>
struct Atomic {
  static constexpr bool is_native = requires { &Op::combine_atomically; };

  static void run(const Arguments& arguments) {
    const auto folded = fold_input<Op, Tuning>(arguments);
    const If<is_native, NativeCell<Op>, LockedCell<Op>> cell{*arguments.state};
    if constexpr (Tuning::atomic_scope == AtomicScope::warp) {
      const auto partial = reduce_warp<Op>(folded);
      if (thread_index() % warp_size == 0) cell.add(partial);
      sync_block();  // so that thread 0's release covers every warp's update
    } else {
      const auto partial = reduce_block<Op, Tuning>(folded);
      if (thread_index() == 0) cell.add(partial);
    }
    if (thread_index() == 0 && arrives_last(arguments)) store_result<Op>(arguments, cell.take());
  }
};

}  // namespace redux::kernel
