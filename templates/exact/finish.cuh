// Stages 3 and 4 of an exact sum. A tally is too long for one thread to hold, so each warp takes
// some of its words. They are integers, so every strategy gives the same bits.
#pragma once

#include "templates/exact/sum.cuh"
#include "templates/finish/result.cuh"
#include "templates/ops/sum.cuh"
#include "templates/source/sweep.cuh"

namespace redux::kernel {

// What a block does with its bins, and with the tallies that come of them.
template <class Op, class Tuning>
struct Tallies {
  using OwnBins = Bins<typename Op::Tally>;

  // Of the runs that the block is to store.
  template <u32 count>
  static auto& totals() {
    return block_shared<SharedArray<i64[Op::words], count>>().at;
  }

  // For each word, adds up share(word) over each 2^bits lanes. Their first calls publish(word,
  // sum).
  static void for_each_word(u32 bits, auto share, auto publish) {
#pragma unroll 1
    for (int word = int(thread_index() / warp_size); word < Op::words;
         word += Tuning::block_size / warp_size) {
      const u64 sum = reduce_groups<IntegerSum<i64, i64>, warp_size>(share(word), bits);
      if (thread_index() % (1 << bits) == 0) publish(word, sum);
    }
  }

  // fill() adds this thread's elements to the bins, and gives their count.
  static void work_out(u32 bits, auto fill, auto publish) {
    OwnBins& bins = OwnBins::of_block();
    bins.template clear<Tuning::block_size>();
    sync_block();
    const u64 count = fill();
    if (Op::is_mean) bins.add_count(count);
    sync_block();
    for_each_word(
        bits, [&](int word) { return u64(bins.share(word)); }, publish);
  }

  static void of_input(const Arguments& arguments, auto publish) {
    work_out(
        5, [&] { return fold_input<Op, Tuning>(arguments); }, publish);
  }

  static u64& partial(const Arguments& arguments, u32 run, int word, u32 parts, u32 part) {
    return static_cast<u64*>(arguments.partials)[(u64{run} * Op::words + word) * parts + part];
  }

  static void keep(int word, u64 sum) { totals<1>()[0][word] = i64(sum); }

  // Keeps the sum of a run's partials.
  static void join(const Arguments& arguments, u32 run, u32 parts) {
    constexpr u32 depth = 20;
    const auto share = [&](int word) {
      u64 sum = 0;
#pragma unroll 1
      for (u32 first = thread_index() % warp_size; first < parts; first += depth * warp_size) {
        sum += add_pairwise<depth>([&](u32 i) {
          const u32 part = first + i * warp_size;
          return part < parts ? partial(arguments, run, word, parts, part) : 0;
        });
      }
      return sum;
    };
    for_each_word(5, share, keep);
  }

  static void store_kept(Place place) {
    sync_block();
    if (thread_index() == 0) Op::store_tally(place, totals<1>()[0]);
  }

  static void finish(const Arguments& arguments) {
    store_kept({arguments, 0});
    if (thread_index() == 0) leave_receipt(arguments);
  }
};

template <class Op, class Tuning>
struct ExactSingle {
  using Own = Tallies<Op, Tuning>;

  static void run(const Arguments& arguments) {
    Own::of_input(arguments, [](int word, u64 sum) { Own::keep(word, sum); });
    Own::finish(arguments);
  }
};

template <class Op, class Tuning>
struct ExactAtomic {
  using Own = Tallies<Op, Tuning>;

  static void run(const Arguments& arguments) {
    u64* cells = arguments.state->cell;
    Own::of_input(arguments, [&](int word, u64 sum) {
      if (sum != 0) add_relaxed(cells + word, sum);
    });
    sync_block();  // so that thread 0's release covers every warp's additions
    // The barrier extends thread 0's acquire to the rest of its block.
    if (!sync_block_any(thread_index() == 0 && arrives_last(arguments))) return;
    for (auto word = int(thread_index()); word < Op::words; word += Tuning::block_size) {
      Own::keep(word, load_relaxed(cells + word));
      store_relaxed(cells + word, 0);
    }
    Own::finish(arguments);
  }
};

template <class Op, class Tuning>
struct ExactMultipass {
  using Own = Tallies<Op, Tuning>;

  static void run(const Arguments& arguments) {
    let_second_pass_start();
    Own::of_input(arguments, [&](int word, u64 sum) {
      Own::partial(arguments, 0, word, arguments.blocks, block_index()) = sum;
    });
  }

  static void second_pass(const Arguments& arguments) {
    await_previous_kernel();
    Own::join(arguments, 0, arguments.blocks);
    Own::finish(arguments);
  }
};

}  // namespace redux::kernel
