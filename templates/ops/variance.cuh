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
  f64 variance(f64 ddof) const {
    const f64 freedom = greater(count - ddof, 0.0);
    return (skips_nan && freedom == 0 ? 0 : greater(squares - sum * (sum / count), 0.0)) / freedom;
  }
};

// A merge costs as much as eight elements, so a thread that walks down a column keeps one pivot.
// An outlier would be a poor one, so now and then the pivot moves to the mean.
template <class T, bool skips_nan>
class RunningMoments {
 public:
  template <class ScalarBatch>
  void add(const ScalarBatch& scalars) {
#pragma unroll
    for (int i = 0; i < ScalarBatch::count; ++i) {
      const auto number = to_number(scalars.elements[i]);
      if (!scalars.has(i) || (skips_nan && is_nan(number))) continue;
      moments_.add(f64(number), (scalars.is_first(i) || skips_nan) && count_ == 0);
      ++count_;
    }
    if (++batches_ % 64 == 0) move_pivot();
  }

  typename InRange<T, Moments, skips_nan>::Accumulator total() const { return {counted()}; }

 private:
  Moments counted() const { return {f64(count_), moments_.pivot, moments_.sum, moments_.squares}; }

  // To a number with no more digits than an element, so that the near distances stay exact.
  void move_pivot() {
    const f64 mean = moments_.pivot + moments_.sum / f64(greater<u64>(count_, 1));
    using Near = If<is_float<T>, f32, i64>;
    moments_ = Moments{0, f64(Near(mean)), 0, 0}.with(counted());
  }

  Moments moments_{};
  u64 count_ = 0;
  u32 batches_ = 0;
};

template <class T, bool skips_nan>
struct Spread : InRange<T, Moments, skips_nan> {
  using ScalarFolder =
      If<sizeof(T) < 8, RunningMoments<T, skips_nan>, kernel::ScalarFolder<Spread>>;
};

template <class T, class, bool skips_nan>
struct Variance : Spread<T, skips_nan> {
  using Accumulator = typename Spread<T, skips_nan>::Accumulator;

  static f64 of_total(Accumulator total, f64 ddof) {
    const f64 unit = Variance::unit(total);
    return with_plain_nan(total.sums.template variance<skips_nan>(ddof) * unit * unit);
  }

  static void store(Place place, Accumulator total) {
    store_value(place, of_total(total, place.arguments.ddof));
  }
};

template <class T, class, bool skips_nan>
struct Deviation : Spread<T, skips_nan> {
  using Accumulator = typename Spread<T, skips_nan>::Accumulator;

  static void store(Place place, Accumulator total) {
    const f64 variance = total.sums.template variance<skips_nan>(place.arguments.ddof);
    store_value(place, with_plain_nan(square_root(variance) * Deviation::unit(total)));
  }
};

template <class T, class, bool skips_nan>
struct Stats : Both<Variance<T, f64, skips_nan>, MinMax<T, T, skips_nan>> {
  using Var = Variance<T, f64, skips_nan>;
  using Accumulator = typename Both<Var, MinMax<T, T, skips_nan>>::Accumulator;

  static void store(Place place, Accumulator total) {
    const Moments& moments = total.first.sums;
    const auto min = f64(Min<T, T, skips_nan>::result(total.second.first));
    const auto max = f64(Max<T, T, skips_nan>::result(total.second.second));
    // Distances say nothing once there is an infinity.
    const bool is_finite = !is_nan(min * 0 + max * 0) || moments.count == 0;
    const f64 mean = is_finite ? moments.mean() * Var::unit(total.first) : min + max;
    static_cast<StatsRecord*>(place.arguments.value)[place.at] = {
        i64(moments.count), with_plain_nan(mean), Var::of_total(total.first, place.arguments.ddof),
        min, max};
  }
};

}  // namespace redux::kernel
