// A group of a warp's lanes works out the subtree of a stretch of a run.
#pragma once

#include "templates/core/fold.cuh"
#include "templates/source/runs.cuh"
#include "templates/tree/ops.cuh"

namespace redux::kernel {

// Its leaf costs less than a branch, and it can afford a second copy that tests no element.
template <class Op>
concept SumOfFloats = is_float<typename Op::Element> && Op::is_symmetric;

// Gives the subtree of each chunk of a load.
template <class Op, bool is_full, int count, int chunk>
inline void fold_chunks(typename Op::Accumulator (&subtrees)[count],
                        const typename Op::Element (&chunks)[count][chunk], u64 first, i32 apart,
                        i32 left) {
  using Accumulator = typename Op::Accumulator;
#pragma unroll
  for (int u = 0; u < count; ++u) {
    const auto of_leaf = [&](int number) -> Accumulator {
      const i32 skipped = u * apart + number * leaf_size;
      const bool is_there = is_full || skipped < left;
      if (!SumOfFloats<Op> && !is_there) return neutral_of<Op>();
      auto leaf = leaf_at(&chunks[u][number * leaf_size], left - skipped, first + skipped);
      leaf.is_full = is_full;
      const Accumulator subtree = fold_scalars<Op>(leaf);
      return is_there ? subtree : neutral_of<Op>();
    };
    subtrees[u] = fold_pairwise<chunk / leaf_size>(
        of_leaf, [](Accumulator a, Accumulator b) { return Op::combine(a, b); });
  }
}

// The whole warp must call it, and each lane gets its group's. The stretch has fewer than 2^depth
// batches, and may be empty.
template <class Op, class Tuning, int chunk, int depth>
inline typename Op::Accumulator subtree_of(auto& run, u32 lane_bits, u64 first, u64 end) {
  using Accumulator = typename Op::Accumulator;
  const i32 apart = chunk << lane_bits;
  const auto start_of = [&](u32 batch) { return first + u64{batch} * u32(apart * Tuning::unroll); };
  const auto of_batch = [&](u32 batch) {
    const u64 at = start_of(batch) + Team{lane_bits, 0}.lane() * chunk;
    const i32 left = left_of(end, at);
    typename Op::Element chunks[Tuning::unroll][chunk] = {};
    run.template load<Tuning::load_hint>(chunks, at, apart, left);

    Accumulator subtrees[Tuning::unroll];
    if (SumOfFloats<Op> && left >= reach_of(chunks, apart)) {
      fold_chunks<Op, /*is_full=*/true>(subtrees, chunks, at, apart, left);
    } else {
      fold_chunks<Op, /*is_full=*/false>(subtrees, chunks, at, apart, left);
    }
    return join_lanes<Op>(subtrees, lane_bits);
  };
  return join_in_turn<Op, depth>(of_batch,
                                 [&](u32 batch) { return !warp_all(start_of(batch) >= end); });
}

// A run of no elements has no tree.
template <class Op>
inline void store_tree(Place place, u64 length, typename Op::Accumulator tree) {
  store_total<Op>(place, length == 0 ? Op::identity() : tree);
}

}  // namespace redux::kernel
