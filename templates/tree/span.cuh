// A group of a warp's lanes works out the subtree of a stretch of a run.
#pragma once

#include "templates/core/fold.cuh"
#include "templates/source/runs.cuh"
#include "templates/tree/ops.cuh"

namespace redux::kernel {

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
#pragma unroll
    for (int u = 0; u < Tuning::unroll; ++u) {
      const auto of_leaf = [&](int leaf) -> Accumulator {
        const i32 skipped = u * apart + leaf * leaf_size;
        if (skipped >= left) return neutral_of<Op>();
        return fold_scalars<Op>(
            leaf_at(&chunks[u][leaf * leaf_size], left - skipped, at + skipped));
      };
      subtrees[u] = fold_pairwise<chunk / leaf_size>(
          of_leaf, [](Accumulator a, Accumulator b) { return Op::combine(a, b); });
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
