// Writes out the values of one run of a map, an element to a thread, for the reference to reduce.
// It shares none of the templates' stages. The host includes this for the types.
#pragma once

#include "templates/core/arguments.cuh"

namespace redux::tuner {

// An element as its operator takes it. That of dot is two numbers, side by side.
struct alignas(16) Cell {
  unsigned char bytes[16];
};

// The bindings follow. That of an array has the run's start, its stride within a piece, and in
// place of a length, its stride from one piece to the next.
struct WriteOutArguments {
  unsigned long long size;
  unsigned long long piece;
  Cell* cells;  // `size` for each result
  bool* shown;
};

}  // namespace redux::tuner

#ifdef __CUDACC_RTC__
#include "templates/map/expressed.cuh"

namespace redux::kernel {

template <class Elements, class Mask, class... Values>
struct WriteOut;

template <class Launch, class... Arrays, class Mask, class... Values>
struct WriteOut<Record<Launch, Arrays...>, Mask, Values...> {
  template <class Array>
  static auto load(const Launch& a, u64 index) {
    const Binding& run = a.bindings[Array::index];
    const u64 place = index / a.piece * run.length + index % a.piece * run.stride;
    return Array::template load_if<1, LoadHint::plain>(true, run.bits + place * Array::unit, 0);
  }

  static void run(const Launch& a) {
    const u64 index = u64{blockIdx.x} * blockDim.x + threadIdx.x;
    if (index >= a.size) return;
    const Record<Launch, Arrays...> record{{load<Arrays>(a, index)}...};
    a.shown[index] = is_shown<Mask>(record);
    tuner::Cell* cell = a.cells + index;
    const auto put = [&](auto value) {
      memcpy(cell->bytes, &value, sizeof value);
      cell += a.size;
    };
    (put(Values::of(record, index)), ...);
  }
};

}  // namespace redux::kernel
#endif
