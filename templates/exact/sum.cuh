// The operators of mode `exact`. All goes to the block's bins, and a thread keeps only a count.
#pragma once

#include "templates/core/store.cuh"
#include "templates/exact/bins.cuh"

namespace redux::kernel {

// A mean that skips NaN must not count it, so it cannot take a zero in its place.
template <class T, class Terms, bool mean = false, bool skips_nan = false>
struct Exactly {
  using Element = T;
  using Accumulator = u64;
  using Tally = typename Terms::Tally;

  static constexpr bool is_mean = mean;
  static constexpr int words = Bins<Tally>::words;

  static u64 identity() { return 0; }
  static u64 combine(u64 a, u64 b) { return a + b; }

  static u64 fold(u64 count, T element, u64) {
    return count + add<1>([&](int) { return element; }, [](int) { return true; });
  }

  template <class Scalars>
  static u64 fold_scalars(const Scalars& scalars) {
    return add<Scalars::count>([&](int i) { return scalars.elements[i]; },
                               [&](int i) { return scalars.has(i); });
  }

  template <class Loaded>
  struct Folder {
    template <class Batch>
    void add(const Batch& batch) {
#pragma unroll
      for (int i = 0; i < Batch::count; ++i) {
        if (!batch.has(i)) break;
        count += Exactly::add<Loaded::lanes>([&](int lane) { return batch.vectors[i][lane]; },
                                             [](int) { return true; });
      }
    }

    u64 total() const { return count; }

    u64 count = 0;
  };

  // It uses the tally up.
  static void store_tally(Place place, i64* tally) {
    const Arguments& arguments = place.arguments;
    if constexpr (!is_mean) {
      start_from<ExactState>(arguments.initial, tally);
      start_from<WideExactState>(arguments.initial, tally);
      if (arguments.value_encoding == Encoding::wide_record)
        return write_state<Tally>(tally, static_cast<WideExactState*>(arguments.value)[place.at]);
      if constexpr (Tally::digits <= ExactState::Tally::digits) {
        if (arguments.value_encoding == Encoding::record)
          return write_state<Tally>(tally, static_cast<ExactState*>(arguments.value)[place.at]);
      }
    }
    const FloatFormat format = FloatFormat::of(arguments.value_encoding);
    const u64 bits = is_mean ? round_quotient<Tally>(tally, tally[Tally::words], format)
                             : round_tally<Tally>(tally, format);
    if (format.width == 16) store_element(arguments.value, place.at, u16(bits));
    if (format.width == 32) store_element(arguments.value, place.at, u32(bits));
    if (format.width == 64) store_element(arguments.value, place.at, bits);
  }

 private:
  // Gives how many there were.
  template <int count>
  static u32 add(auto element_at, auto has) {
    constexpr int each = decltype(Terms::of(T{}))::lanes;
    Term<Tally> terms[count * each];
    u32 added = 0;
#pragma unroll
    for (int i = 0; i < count; ++i) {
      bool is_there = has(i);
      if constexpr (skips_nan) is_there = is_there && !is_nan(to_number(element_at(i)));
      const auto own = Terms::of(is_there ? element_at(i) : T{});
#pragma unroll
      for (int k = 0; k < each; ++k) terms[i * each + k] = own[k];
      added += is_there;
    }
    Bins<Tally>::of_block().add(terms);
    return added;
  }

  // A state is rounded as a sum of no elements that has its tally, and starts from it.
  template <class State>
  static void start_from(const void* initial, i64* tally) {
    if constexpr (is_same<Tally, typename State::Tally>) {
      const auto* state = static_cast<const State*>(initial);
      if (!state) return;
      tally[nans] = 1;
      if (!state->is_valid()) return;
#pragma unroll 4
      for (int i = 0; i < Tally::words; ++i) tally[i] = state->tally[i];
    }
  }
};

template <class T, class, bool skips_nan>
using ExactSum = Skipping<skips_nan, StandIn::zero, Exactly<T, OwnTerms<T>>>;

template <class T, class Total, bool skips_nan>
using ExactAbsSum = Mapped<T, Magnitude<T>, ExactSum<T, Total, skips_nan>>;

template <class T, class, bool skips_nan>
using ExactDot = Exactly<Zip<T, 2>, ProductTerms<T, skips_nan>>;

template <class T, class, bool skips_nan>
using ExactSumOfSquares = Exactly<T, ProductTerms<T, skips_nan>>;

template <class T, class, bool skips_nan>
using ExactMean = Exactly<T, OwnTerms<T>, /*mean=*/true, skips_nan>;

}  // namespace redux::kernel
