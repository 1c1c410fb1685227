// The operator `sum` in mode `exact`. Its threads keep nothing: all goes to the block's bins.
#pragma once

#include "templates/core/store.cuh"
#include "templates/exact/bins.cuh"
#include "templates/ops/mapped.cuh"

namespace redux::kernel {

template <class T>
struct PlainExactSum {
  using Element = T;
  using Float = decltype(to_number(T{}));
  using Tally = TallyOf<Float>;

  struct Accumulator {};

  // The whole sum, for the block that stores the result.
  static i64* total() { return block_shared<SharedArray<i64, Tally::words>>().at; }

  static Accumulator identity() { return {}; }
  static Accumulator combine(Accumulator, Accumulator) { return {}; }

  static Accumulator fold(Accumulator, T element, u64) {
    Bins<Float>::of_block().add({to_number(element)});
    return {};
  }

  template <class Loaded>
  struct Folder {
    template <class Batch>
    void add(const Batch& batch) {
#pragma unroll
      for (int i = 0; i < Batch::count; ++i) {
        if (!batch.has(i)) break;
        Float numbers[Loaded::lanes];
#pragma unroll
        for (int lane = 0; lane < Loaded::lanes; ++lane) {
          numbers[lane] = to_number(batch.vectors[i][lane]);
        }
        Bins<Float>::of_block().add(numbers);
      }
    }

    Accumulator total() const { return {}; }
  };

  static void store(Place place, Accumulator) {
    const Arguments& arguments = place.arguments;
    // A state is rounded as a sum of no f64 elements that starts from it.
    if constexpr (is_same<Float, f64>) {
      if (arguments.initial) start_from(*static_cast<const ExactState*>(arguments.initial));
    }
    if (arguments.value_encoding == Encoding::record) {
      return write_state<Tally>(total(), *static_cast<ExactState*>(arguments.value));
    }
    const FloatFormat format = FloatFormat::of(arguments.value_encoding);
    const u64 bits = round_tally<Tally>(total(), format);
    if (format.width == 16) *static_cast<u16*>(arguments.value) = u16(bits);
    if (format.width == 32) *static_cast<u32*>(arguments.value) = u32(bits);
    if (format.width == 64) *static_cast<u64*>(arguments.value) = bits;
  }

  static void start_from(const ExactState& state) {
#pragma unroll 4
    for (int i = 0; i < Tally::words; ++i) total()[i] = plus(total()[i], state.tally[i]);
    if (!state.is_valid()) total()[nans] = 1;
  }
};

template <class T, class, bool skips_nan>
using ExactSum = Skipping<skips_nan, StandIn::zero, PlainExactSum<T>>;

}  // namespace redux::kernel
