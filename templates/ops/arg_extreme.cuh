// The operators `argmin` and `argmax`: the first NaN, else the lowest index among equals.
#pragma once

#include "templates/ops/ranking.cuh"

namespace redux::kernel {

template <class T, class Range, bool largest, bool skips_nan>
struct ArgExtreme {
  using Ranks = Ranking<T, largest, skips_nan>;
  using Rank = typename Ranks::Rank;
  using Element = T;
  using Number = decltype(+to_number(T{}));

  // The index is split so that the struct has no padding for a mailbox slot to carry.
  struct Accumulator {
    u32 index_low;
    u32 index_high;
    Rank rank;
  };

  static constexpr u64 nowhere = ~u64{0};

  static Accumulator at(u64 index, Rank rank) { return {u32(index), u32(index >> 32), rank}; }
  static u64 place(Accumulator found) { return u64{found.index_high} << 32 | found.index_low; }

  static bool beats(Rank level, u64 index, Rank other_level, u64 other_index) {
    return (level > other_level) | ((level == other_level) & (index < other_index));
  }

  static Accumulator identity() { return at(nowhere, 0); }
  static T padding() { return Ranks::weakest(); }
  static auto result(Accumulator best) { return Ranks::template number_in<Range>(best.rank); }
  static i64 index(Accumulator best) {
    return skips_nan && best.rank == Ranks::nan ? -1 : i64(place(best));
  }

  static Accumulator fold(Accumulator best, T element, u64 index) {
    return combine(best, at(index, Ranks::of(element)));
  }

  // Indices rise, so the first of equals stays.
  class ScalarFolder {
   public:
    template <class ScalarBatch>
    void add(const ScalarBatch& scalars) {
      int which = -1;
#pragma unroll
      for (int i = 0; i < ScalarBatch::count; ++i) {
        const Number number = to_number(scalars.elements[i]);
        const bool opens = scalars.is_first(i) && is_empty_;
        if (opens | both(scalars.has(i), Ranks::beats(number, best_))) {
          best_ = number;
          which = i;
        }
      }
      if (is_empty_ || which >= 0) index_ = scalars.index(which);
      if (scalars.has_any()) is_empty_ = false;
    }

    Accumulator total() const {
      return is_empty_ ? identity() : at(index_, Ranks::of(from_number<T>(best_)));
    }

   private:
    Number best_ = 0;
    u64 index_ = 0;
    bool is_empty_ = true;
  };

  static Accumulator fold_scalars(const auto& scalars) {
    ScalarFolder folder;
    folder.add(scalars);
    return folder.total();
  }

  struct Stepper {
    struct Accumulator {
      Number best;
      i32 at;  // -1 for no element
    };

    static Accumulator identity() { return {to_number(Ranks::element(0)), -1}; }
    static Accumulator step(Accumulator total, bool is_first, auto element, i32 at) {
      const Number number = to_number(element);
      return (is_first | Ranks::beats(number, total.best)) ? Accumulator{number, at} : total;
    }
    // Only the earlier may be empty.
    static Accumulator combine(Accumulator earlier, Accumulator later) {
      return ((earlier.at < 0) | Ranks::beats(later.best, earlier.best)) ? later : earlier;
    }
    static Accumulator counting_from(i32 start, Accumulator total) {
      return {total.best, total.at - start};
    }
    static Number result(Accumulator total) { return total.best; }
    static i64 index(Accumulator total) { return skips_nan && is_nan(total.best) ? -1 : total.at; }
  };

  static Accumulator combine(Accumulator a, Accumulator b) {
    return beats(Ranks::level(b.rank), place(b), Ranks::level(a.rank), place(a)) ? b : a;
  }

  static Accumulator reduce_warp(Accumulator mine) {
    const Rank level = warp_max(Ranks::level(mine.rank));
    const u64 index = ~warp_max(Ranks::level(mine.rank) == level ? ~place(mine) : 0);
    // Only a zero has a rank that its level does not tell.
    const bool is_zero = is_float<T> && level == Ranks::sign;
    return at(index, is_zero ? warp_max(place(mine) == index ? mine.rank : 0) : level);
  }

  // Keeps the best vector whole, and looks for the lane once, at the end. No branch depends on the
  // data, so sorted input is as fast as any other.
  template <class Loaded>
  class Folder {
   public:
    template <class Batch>
    void add(const Batch& batch) {
      // Indices rise through a batch, so the first of equals stays. Batches come in any order.
      Leader leader{best_in(batch.vectors[0]), batch.vectors[0]};
      int which = 0;
#pragma unroll
      for (int i = 1; i < batch.count; ++i) {
        const Number best = best_in(batch.vectors[i]);
        if (both(batch.has(i), Ranks::beats(best, leader.best))) {
          leader = {best, batch.vectors[i]};
          which = i;
        }
      }
      const bool wins = batch.first_index < first_index_ ? !Ranks::beats(leader_.best, leader.best)
                                                         : Ranks::beats(leader.best, leader_.best);
      if (both(batch.has(0), wins)) {
        leader_ = leader;
        first_index_ = batch.index(which);
      }
    }

    Accumulator total() const {
      u32 best_lane = Loaded::lanes - 1;
      T element = leader_.vector[Loaded::lanes - 1];
#pragma unroll
      for (int lane = Loaded::lanes - 2; lane >= 0; --lane) {
        if (!Ranks::beats(leader_.best, Number(to_number(leader_.vector[lane])))) {
          best_lane = lane;
          element = leader_.vector[lane];
        }
      }
      return first_index_ == nowhere ? identity()
                                     : at(first_index_ + best_lane, Ranks::of(element));
    }

   private:
    struct Leader {
      Number best;
      Loaded vector;
    };

    static Number best_in(const Loaded& vector) { return to_number(Ranks::best_of(vector)); }

    Leader leader_{to_number(Ranks::weakest()), {}};
    u64 first_index_ = nowhere;
  };
};

template <class T, class Range, bool skips_nan>
using ArgMin = ArgExtreme<T, Range, false, skips_nan>;
template <class T, class Range, bool skips_nan>
using ArgMax = ArgExtreme<T, Range, true, skips_nan>;

}  // namespace redux::kernel
