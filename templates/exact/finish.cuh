// Stages 3 and 4 of an exact sum. A tally is too long for one thread to hold, so each warp takes
// some of its words. They are integers, so every strategy gives the same bits.
#pragma once

#include "templates/exact/sum.cuh"
#include "templates/finish/result.cuh"
#include "templates/ops/sum.cuh"
#include "templates/source/sweep.cuh"

namespace redux::kernel {

// For each word, adds up share(word, lane) over a warp, and has one lane call publish(word, sum).
template <class Op, class Tuning>
inline void for_each_word(auto share, auto publish) {
  const u32 lane = thread_index() % warp_size;
#pragma unroll 1
  for (int word = int(thread_index() / warp_size); word < Op::Tally::words;
       word += Tuning::block_size / warp_size) {
    const u64 sum = IntegerSum<i64, i64>::reduce_warp(share(word, lane));
    if (lane == 0) publish(word, sum);
  }
}

template <class Op, class Tuning>
inline void tally_input(const auto& arguments, auto publish) {
  auto& bins = Bins<typename Op::Float>::of_block();
  bins.template clear<Tuning::block_size>();
  sync_block();
  fold_input<Op, Tuning>(arguments);
  sync_block();
  for_each_word<Op, Tuning>([&](int word, u32 lane) { return u64(bins.share(word, lane)); },
                            publish);
}

template <class Op>
inline void store_tally(const Arguments& arguments) {
  sync_block();
  if (thread_index() == 0) store_result<Op>(arguments, {});
}

template <class Op, class Tuning>
struct ExactSingle {
  static void run(const Arguments& arguments) {
    tally_input<Op, Tuning>(arguments, [](int word, u64 sum) { Op::total()[word] = i64(sum); });
    store_tally<Op>(arguments);
  }
};

template <class Op, class Tuning>
struct ExactAtomic {
  static void run(const Arguments& arguments) {
    u64* cells = arguments.state->cell;
    tally_input<Op, Tuning>(arguments, [&](int word, u64 sum) {
      if (sum != 0) add_relaxed(cells + word, sum);
    });
    sync_block();  // so that thread 0's release covers every warp's additions
    // The barrier extends thread 0's acquire to the rest of its block.
    if (!sync_block_any(thread_index() == 0 && arrives_last(arguments))) return;
    for (u32 word = thread_index(); word < Op::Tally::words; word += Tuning::block_size) {
      Op::total()[word] = i64(load_relaxed(cells + word));
      store_relaxed(cells + word, 0);
    }
    store_tally<Op>(arguments);
  }
};

template <class Op, class Tuning>
struct ExactMultipass {
  static u64* partials(const Arguments& arguments, int word) {
    return static_cast<u64*>(arguments.partials) + u32(word) * arguments.blocks;
  }

  static void run(const auto& arguments) {
    let_second_pass_start();
    tally_input<Op, Tuning>(
        arguments, [&](int word, u64 sum) { partials(arguments, word)[block_index()] = sum; });
  }

  static void second_pass(const Arguments& arguments) {
    await_previous_kernel();
    const auto share = [&](int word, u32 lane) {
      u64 sum = 0;
#pragma unroll 8
      for (u32 block = lane; block < arguments.blocks; block += warp_size) {
        sum += partials(arguments, word)[block];
      }
      return sum;
    };
    for_each_word<Op, Tuning>(share, [](int word, u64 sum) { Op::total()[word] = i64(sum); });
    store_tally<Op>(arguments);
  }
};

}  // namespace redux::kernel
