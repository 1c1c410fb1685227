// The operators `min` and `max`. NaN wins, and -0 is below +0.
#pragma once

#include "templates/ops/ranking.cuh"

namespace redux::kernel {

template <class T, bool largest>
struct Extreme {
  using Ranks = Ranking<T, largest>;
  using Rank = typename Ranks::Rank;
  using Element = T;
  using Accumulator = Rank;

  static Rank identity() { return 0; }
  static Rank fold(Rank best, T element, u64) { return greater(best, Ranks::of(element)); }
  static Rank combine(Rank a, Rank b) { return greater(a, b); }
  static auto result(Rank best) { return to_number(Ranks::element(best)); }
  static Rank reduce_warp(Rank rank) { return warp_max(rank); }
  static void combine_atomically(Rank* cell, Rank rank) { max_relaxed(cell, rank); }

  template <class Loaded>
  requires(Ranks::is_packed || !is_float<T>) static Rank fold_vector(const Loaded& vector) {
    return Ranks::of(Ranks::best_of(vector));
  }
};

template <class T, class>
using Min = Extreme<T, false>;
template <class T, class>
using Max = Extreme<T, true>;

}  // namespace redux::kernel
