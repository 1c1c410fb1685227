// The operators `var`, `std` and `stats`.
#pragma once

#include "templates/ops/extreme.cuh"
#include "templates/ops/in_range.cuh"

namespace redux::kernel {

// Sums of the elements' distances from a pivot. The pivot is one of the elements, so the distances
// of those near it are exact, however large their mean. Unlike a running mean, it needs no
// division.
struct Moments {
  f64 count;
  f64 pivot;
  f64 sum;
  f64 squares;

  void add(f64 value, bool is_first) {
    if (is_first) pivot = value;
    const f64 distance = value - pivot;
    sum += distance;
    squares += distance * distance;
  }

  void set_count(i32 added) { count = added; }

  // Keeps the pivot that is nearer the mean: the squares about a far one would cancel at the end.
  static Moments merge(Moments a, Moments b) {
    const Moments about_a = a.with(b);
    const Moments about_b = b.with(a);
    return about_b.squares < about_a.squares ? about_b : about_a;
  }

  Moments with(Moments other) const {
    const f64 step = other.pivot - pivot;
    const f64 moved = other.sum + other.count * step;
    return {count + other.count, pivot, sum + moved,
            squares + other.squares + step * (other.sum + moved)};
  }

  Moments scaled(f64 factor) const {
    return {count, pivot * factor, sum * factor, squares * factor * factor};
  }

  f64 mean() const { return pivot + sum / count; }

  // With no degrees of freedom left, NumPy's var divides by zero, but its nanvar gives NaN.
  template <bool skips_nan>
  f64 variance(u32 ddof) const {
    const f64 freedom = greater(count - ddof, 0.0);
    return (skips_nan && freedom == 0 ? 0 : greater(squares - sum * (sum / count), 0.0)) / freedom;
  }
};

template <class T, class, bool skips_nan>
struct Variance : InRange<T, Moments, skips_nan> {
  using Accumulator = typename InRange<T, Moments, skips_nan>::Accumulator;

  static f64 of_total(Accumulator total, u32 ddof) {
    const f64 unit = Variance::unit(total);
    return total.sums.template variance<skips_nan>(ddof) * unit * unit;
  }

  static void store(Place place, Accumulator total) {
    store_value(place, of_total(total, place.arguments.ddof));
  }
};

template <class T, class, bool skips_nan>
struct Deviation : InRange<T, Moments, skips_nan> {
  using Accumulator = typename InRange<T, Moments, skips_nan>::Accumulator;

  static void store(Place place, Accumulator total) {
    const f64 variance = total.sums.template variance<skips_nan>(place.arguments.ddof);
    store_value(place, square_root(variance) * Deviation::unit(total));
  }
};

template <class T, class, bool skips_nan>
struct Stats : Both<Variance<T, f64, skips_nan>, MinMax<T, T, skips_nan>> {
  using Spread = Variance<T, f64, skips_nan>;
  using Accumulator = typename Both<Spread, MinMax<T, T, skips_nan>>::Accumulator;

  static void store(Place place, Accumulator total) {
    const Moments& moments = total.first.sums;
    const auto min = f64(Min<T, T, skips_nan>::result(total.second.first));
    const auto max = f64(Max<T, T, skips_nan>::result(total.second.second));
    // Distances say nothing once there is an infinity.
    const bool is_finite = !is_nan(min * 0 + max * 0) || moments.count == 0;
    static_cast<StatsRecord*>(place.arguments.value)[place.at] = {
        i64(moments.count), is_finite ? moments.mean() * Spread::unit(total.first) : min + max,
        Spread::of_total(total.first, place.arguments.ddof), min, max};
  }
};

}  // namespace redux::kernel
