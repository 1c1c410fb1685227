// The one order of mode `invariant`: the pairwise tree over the index. Any aligned stretch whose
// length is a power of two is a subtree, whichever threads take it.
#pragma once

#include "templates/core/arguments.cuh"
#include "templates/core/block.cuh"

namespace redux::kernel {

constexpr u32 exponent_of(u32 power_of_two) {
  return power_of_two <= 1 ? 0 : 1 + exponent_of(power_of_two / 2);
}

// Joins subtree(0), subtree(1) and so on, while has(k). There are from 1 to 2^depth - 1 of them,
// all of one size. It counts in binary, and keeps a subtree for each bit that is set.
template <class Op, int depth>
inline typename Op::Accumulator join_in_turn(auto subtree, auto has) {
  using Accumulator = typename Op::Accumulator;
  const auto lowest_bit = [](u32 word) { return bit_width(word & -word) - 1; };
  // It takes a copy, since a bit_cast would read the memory byte by byte.
  const auto restored = [](Words<Accumulator> words) { return bit_cast<Accumulator>(words); };
  Words<Accumulator> levels[depth];  // in memory, so the last subtree is kept apart
  Accumulator last = neutral_of<Op>();
  u32 count = 0;
#pragma unroll 1
  do {
    if (count % 2 == 0 && count > 0) levels[lowest_bit(count)] = bit_cast<Words<Accumulator>>(last);
    Accumulator left = last;
    last = subtree(count);
#pragma unroll 1
    for (u32 level = 0; (count >> level & 1) != 0; ++level) {
      if (level > 0) left = restored(levels[level]);
      last = Op::combine(left, last);
    }
  } while (has(++count));
#pragma unroll 1
  while ((count &= count - 1) != 0) {
    last = Op::combine(restored(levels[lowest_bit(count)]), last);
  }
  return last;
}

// Of two lanes that differ in one bit, the lower gets the join of their `even`, and the upper that
// of their `odd`.
template <class Op>
inline auto join_pair(typename Op::Accumulator even, typename Op::Accumulator odd, u32 bit) {
  const bool is_upper = (thread_index() >> bit & 1) != 0;
  const auto own = is_upper ? odd : even;
  const auto other = shuffle_value_xor(is_upper ? even : odd, 1 << bit);
  if constexpr (requires { requires Op::is_symmetric; }) return Op::combine(own, other);
  return Op::combine(is_upper ? other : own, is_upper ? own : other);
}

// Each group of 2^bits lanes has `count` subtrees a lane: first all their [0], then all their [1],
// and so on. Every lane gets the join. A group is one lane, or else has at least `count`.
template <class Op, int count>
inline auto join_lanes(typename Op::Accumulator (&subtrees)[count], u32 bits) {
  if (count > 1 && bits == 0) return combine_pairwise<Op, count>(subtrees);

  // Each of these steps halves what a lane has, and frees a bit of the lane to tell which it kept.
  constexpr u32 halvings = exponent_of(count);
#pragma unroll
  for (u32 bit = 0; bit != halvings; ++bit) {
#pragma unroll
    for (int i = 0; i < count / 2; ++i) {
      if (i < count / 2 >> bit)
        subtrees[i] = join_pair<Op>(subtrees[2 * i], subtrees[2 * i + 1], bit);
    }
  }
  auto total = subtrees[0];
  [[maybe_unused]] constexpr int unroll = sizeof total <= 8 ? 5 : 1;
#pragma unroll unroll
  for (u32 step = 0; step < exponent_of(warp_size); ++step) {
    if (step >= bits) break;
    total = join_pair<Op>(total, total, step + halvings - (step + halvings < bits ? 0 : bits));
  }
  return total;
}

// The threads that take one run: some neighbouring lanes, in each of some neighbouring warps.
struct Team {
  u32 lane_bits;
  u32 warp_bits;

  u32 lane() const { return thread_index() & ((1 << lane_bits) - 1); }
  u32 warp() const { return thread_index() / warp_size & ((1 << warp_bits) - 1); }
  bool leads() const { return lane() == 0 && warp() == 0; }
  u32 bits() const { return lane_bits + warp_bits; }

  // Among the block's teams.
  u32 index() const {
    return ((thread_index() / warp_size >> warp_bits) * warp_size + thread_index() % warp_size) >>
           lane_bits;
  }
};

// The team's leader gets the join of its warps' subtrees. Every thread must call it. Unless warps
// `are_shared` among teams, a team of several has all their lanes.
template <class Op, u32 block_size, bool are_shared = false>
inline auto join_warps(typename Op::Accumulator subtree, Team team, bool is_again) {
  using Accumulator = typename Op::Accumulator;
  constexpr u32 warps = block_size / warp_size;
  constexpr u32 each = are_shared ? warp_size : 1;
  if constexpr (sizeof subtree * warps * each <= most_team_bytes) {
    if (team.warp_bits == 0) return subtree;
    auto& all = block_shared<SharedArray<Accumulator, warps * each>>().at;
    const u32 own = thread_index() / (warp_size / each);
    if (is_again) sync_block();  // the call before may still be reading them
    if (team.lane() == 0) all[own] = subtree;
    sync_block();
    if (!team.leads()) return subtree;
    return fold_pairwise<warps>(
        [&](u32 warp) {
          return warp >> team.warp_bits == 0 ? all[own + warp * each] : neutral_of<Op>();
        },
        [](auto a, auto b) { return Op::combine(a, b); });
  } else {
    return subtree;
  }
}

}  // namespace redux::kernel
