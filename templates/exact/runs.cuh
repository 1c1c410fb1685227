// Strategy `bins`, for exact sums of rows, columns and views. A run has the same few lanes in every
// warp of its block, and so has their columns of the bins. Long runs are cut into parts.
#pragma once

#include "templates/exact/finish.cuh"
#include "templates/shapes/parts.cuh"
#include "templates/source/runs.cuh"

namespace redux::kernel {

template <class Op, class Tuning, class Runs>
class ExactRuns {
 public:
  static void run(const auto& arguments) {
    expect_second_pass(arguments);
    for_each_tile<Op>(
        arguments, [](u64) { return Span{}; }, [&](u64 tile) { reduce_tile(arguments, tile); });
  }

  // A block for each run.
  static void second_pass(const auto& arguments) {
    await_previous_kernel();
    Own::join(arguments, block_index(), arguments.tiling.parts);
    Own::store_kept({arguments, Runs::place(arguments, block_index())});
    end_second_pass(arguments);
  }

 private:
  using Own = Tallies<Op, Tuning>;
  using Cutting = Parts<Op, Tuning>;

  static void reduce_tile(const auto& arguments, u64 tile) {
    auto& totals =
        Own::template totals<lesser<u32>(warp_size, most_tallies_bytes / (8 * Op::words))>();
    const Tiling& tiling = arguments.tiling;
    const Group group{tiling.lane_bits};
    const auto which = Cutting::of_tile(tiling, tile);
    const u32 own = thread_index() % warp_size >> group.bits;
    const u64 output = which.whole * (warp_size >> group.bits) + own;
    const bool is_there = output < tiling.outputs;

    const auto fill = [&]() -> u64 {
      return is_there ? add_span(Runs::at(arguments, output), group,
                                 Cutting::span_of(tiling, which.part))
                      : 0;
    };
    Own::work_out(group.bits, fill, [&](int word, u64 sum) {
      totals[own][word] = i64(sum);
      if (is_there && tiling.parts > 1)
        Own::partial(arguments, u32(output), word, tiling.parts, which.part) = sum;
    });
    sync_block();
    if (is_there && tiling.parts == 1 && thread_index() < warp_size && group.lane() == 0)
      Op::store_tally({arguments, Runs::place(arguments, output)}, totals[own]);
  }

  // Gives the count of this thread's elements.
  static u64 add_span(const auto& run, Group group, Span span) {
    constexpr int chunk = Runs::chunk;
    const i32 apart = chunk * (Tuning::block_size / warp_size) << group.bits;
    const u32 own = thread_index() / warp_size << group.bits | group.lane();
    u64 count = 0;
#pragma unroll 1
    for (u64 at = span.start + own * chunk; at < span.end(); at += apart * Tuning::unroll) {
      const i32 left = left_of(span.end(), at);
      typename Op::Element chunks[Tuning::unroll][chunk];
      run.template load<Tuning::load_hint>(chunks, at, apart, left);
#pragma unroll
      for (int i = 0; i < Tuning::unroll * chunk; i += leaf_size) {
        const i32 skipped = i / chunk * apart + i % chunk;
        if (skipped >= left) break;
        count +=
            fold_scalars<Op>(leaf_at(&chunks[i / chunk][i % chunk], left - skipped, at + skipped));
      }
    }
    return count;
  }
};

}  // namespace redux::kernel
