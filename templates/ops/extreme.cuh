// The operators `min`, `max`, `minmax` and `absmax`. NaN wins, and -0 is below +0.
#pragma once

#include "templates/core/store.cuh"
#include "templates/ops/mapped.cuh"
#include "templates/ops/ranking.cuh"

namespace redux::kernel {

template <class T, class Range, bool largest, bool skips_nan>
struct Extreme {
  using Ranks = Ranking<T, largest, skips_nan>;
  using Rank = typename Ranks::Rank;
  using Element = T;
  using Accumulator = Rank;

  static Rank identity() { return 0; }
  static Rank fold(Rank best, T element, u64) { return greater(best, Ranks::of(element)); }
  static Rank combine(Rank a, Rank b) { return greater(a, b); }
  static auto result(Rank best) { return Ranks::template number_in<Range>(best); }
  static Rank reduce_warp(Rank rank) { return warp_max(rank); }
  static void combine_atomically(Rank* cell, Rank rank) { max_relaxed(cell, rank); }

  template <class Loaded>
  requires(Ranks::is_packed || !is_float<T>) static Rank fold_vector(const Loaded& vector) {
    return Ranks::of(Ranks::best_of(vector));
  }

  // Keeps a float, which takes one instruction an element where a rank takes five.
  class FloatFolder {
   public:
    template <class ScalarBatch>
    void add(const ScalarBatch& scalars) {
#pragma unroll
      for (int i = 0; i < ScalarBatch::count; ++i) {
        const auto number = bit_cast<u32>(to_number(scalars.elements[i]));
        if (scalars.has(i)) best_ = extreme_packed<f32, largest, skips_nan>(best_, number);
      }
      if (scalars.has_any()) is_empty_ = false;
    }

    Rank total() const { return is_empty_ ? 0 : Ranks::of(from_number<T>(bit_cast<f32>(best_))); }

   private:
    u32 best_ = bit_cast<u32>(to_number(Ranks::weakest()));
    bool is_empty_ = true;
  };

  using ScalarFolder = If<is_float<T> && sizeof(T) < 8 && has_extreme_packed<f32>, FloatFolder,
                          kernel::ScalarFolder<Extreme>>;
};

template <class T, class Range, bool skips_nan>
using Min = Extreme<T, Range, false, skips_nan>;
template <class T, class Range, bool skips_nan>
using Max = Extreme<T, Range, true, skips_nan>;

template <class T, class Range, bool skips_nan>
struct MinMax : Both<Min<T, Range, skips_nan>, Max<T, Range, skips_nan>> {
  static void store(Place place, const auto& total) {
    const Arguments& arguments = place.arguments;
    store_value(place, Min<T, Range, skips_nan>::result(total.first));
    if (!arguments.second) return;
    store_number(arguments.second, place.at, arguments.second_encoding,
                 Max<T, Range, skips_nan>::result(total.second));
  }
};

template <class T, class, bool skips_nan>
struct AbsMax : Mapped<T, Magnitude<T>, Max<MagnitudeOf<T>, MagnitudeOf<T>, skips_nan>> {
  using Inner = Max<MagnitudeOf<T>, MagnitudeOf<T>, skips_nan>;

  // That of no elements is 0.
  static auto result(typename Inner::Rank best) { return best == 0 ? 0 : Inner::result(best); }
};

}  // namespace redux::kernel
