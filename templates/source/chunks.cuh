// Loads a run by its index, in chunks of neighbours, wherever it lies.
//
// A run has load(chunks, first, apart, left). That fills each chunks[u][c] with the element whose
// index is first + u * apart + c, if that is within `left` of the first. Both `first` and `apart`
// are multiples of a chunk's size. It waits for the previous kernel, once it has its addresses.
#pragma once

#include "templates/source/list.cuh"

namespace redux::kernel {

// Runs that lie across the memory take no vectors. Neighbouring threads take neighbouring runs.
template <class Element, bool is_across>
inline constexpr int chunk_size = is_across ? leaf_size
                                            : greater<int>(leaf_size, 16 / width_of<Element>);

// The leaf of a chunk that starts at its element `at`. `left` and `index` are of that element.
template <class Element>
inline ScalarBatch<Element, leaf_size> leaf_at(const Element* at, i32 left, u64 index) {
  ScalarBatch<Element, leaf_size> leaf{{}, left, index, 1};
#pragma unroll
  for (int i = 0; i < leaf_size; ++i) leaf.elements[i] = at[i];
  return leaf;
}

// From the start of a load's first chunk to the end of its last.
template <class Element, int count, int size>
inline i32 reach_of(const Element (&)[count][size], i32 apart) {
  return (count - 1) * apart + size;
}

// As vectors, from start_of(u), if those are aligned as `start` is and the end cuts no chunk.
template <LoadHint hint, class Element, int count, int size>
inline bool load_as_vectors(Element (&chunks)[count][size], Cursor<Element> start, i32 apart,
                            i32 left, auto start_of) {
  using Loaded = Vector<Element, 16>;
  constexpr int each = size / Loaded::lanes;
  const u32 cut = left < reach_of(chunks, apart) ? u32(left) % size : 0;
  if ((cut | u32(start.address()) % 16) != 0 || !start.has_vectors_of(16)) return false;
  Loaded vectors[count * each];
  await_previous_kernel();
  load_together<hint>(
      vectors, [&](int i) { return start_of(i / each).template as<Loaded>() + i % each; },
      [&](int i) { return i / each * apart < left; });
#pragma unroll
  for (int i = 0; i < count * size; ++i)
    chunks[i / size][i % size] = vectors[i / Loaded::lanes][i % Loaded::lanes];
  return true;
}

// Its elements lie evenly. If it `is_dense`, they are neighbours, or else a map spaces them itself.
template <class Element, bool is_dense>
struct EvenRun {
  Cursor<Element> start;
  i64 stride = 1;

  void for_each_stream(u64 first, auto visit) const {
    if constexpr (is_dense) (start + first).for_each_stream(visit);
  }

  template <LoadHint hint, int count, int size>
  void load(Element (&chunks)[count][size], u64 first, i32 apart, i32 left) const {
    const i64 step = is_dense ? 1 : stride;
    const auto start_of = [&](int u) { return start + i64(first) * step + u * (apart * step); };
    if constexpr (is_dense) {
      if (load_as_vectors<hint>(chunks, start_of(0), apart, left, start_of)) return;
    }
    await_previous_kernel();
#pragma unroll
    for (int u = 0; u < count; ++u) {
#pragma unroll
      for (int c = 0; c < size; ++c)
        chunks[u][c] = (start_of(u) + c * step).load_if(u * apart + c < left);
    }
  }
};

// Of a view, from the turn `origin` of its reduced loops.
template <class Element, bool is_across>
class LoopedRun {
 public:
  LoopedRun(const ViewArguments& arguments, u64 output, u64 origin)
      : arguments_(arguments),
        start_(Cursor<Element>::at_start(arguments) + start_of<Element>(arguments, output)),
        origin_(origin),
        constants_(RunConstants<Element>::at(start_, arguments.tiling.length > 0)) {}

  void for_each_stream(u64, auto) const {}

  template <LoadHint hint, int count, int size>
  void load(Element (&chunks)[count][size], u64 first, i32 apart, i32 left) const {
    if (!load_whole<hint>(chunks, first, apart, left)) {
#pragma unroll
      for (int u = 0; u < count; ++u) {
        Cursor<Element> at[size];
        go_down(arguments_, start_, origin_ + first + u32(u * apart), 1, at);
#pragma unroll
        for (int c = 0; c < size; ++c) chunks[u][c] = at[c].load_if(u * apart + c < left);
      }
    }
#pragma unroll
    for (int i = 0; i < count * size; ++i)
      chunks[i / size][i % size] = constants_.fill(chunks[i / size][i % size]);
  }

 private:
  // The host tells whether each chunk lies within a piece, and each piece is aligned as the first.
  template <LoadHint hint, int count, int size>
  bool load_whole(Element (&chunks)[count][size], u64 first, i32 apart, i32 left) const {
    if constexpr (is_across) {
      return false;
    } else {
      if (!arguments_.tiling.is_simple) return false;
      Cursor<Element> starts[count];
      go_down(arguments_, start_, first, apart, starts);
      return load_as_vectors<hint>(chunks, start_, apart, left, [&](int u) { return starts[u]; });
    }
  }

  const ViewArguments& arguments_;
  Cursor<Element> start_;
  u64 origin_;
  RunConstants<Element> constants_;
};

// The arrays of a list as if they were joined, from the start of one of them on.
template <class Element>
class ListedRun {
 public:
  ListedRun(const Tiling& tiling, u64 array)
      : tiling_(tiling), origin_(offset(array)), here_{array, origin_, offset(array + 1)} {}

  void for_each_stream(u64, auto) const {}

  template <LoadHint hint, int count, int size>
  void load(Element (&chunks)[count][size], u64 first, i32 apart, i32 left) {
    if (left <= 0) return;
    first += origin_;
    move_to(here_, first);
    const ListedArray<Element> array(tiling_, here_.number);
    if (array.is_dense() && first + lesser(left, reach_of(chunks, apart)) <= here_.end) {
      return EvenRun<Element, true>{array.start()}.template load<hint>(chunks, first - here_.start,
                                                                       apart, left);
    }
    Element gathered[count * size] = {};
    Whereabouts there = here_;
#pragma unroll 1
    for (int i = 0; i < count * size; ++i) {
      const i32 skipped = i / size * apart + i % size;
      if (skipped < left) gathered[i] = element_at(there, first + skipped);
    }
#pragma unroll
    for (int i = 0; i < count * size; ++i) chunks[i / size][i % size] = gathered[i];
  }

 private:
  // Of an array among the joined ones.
  struct Whereabouts {
    u64 number;
    u64 start;
    u64 end;
  };

  u64 offset(u64 array) const { return static_cast<const u64*>(tiling_.offsets.begins)[array]; }

  // Forward, to the array that has this position.
  void move_to(Whereabouts& array, u64 position) const {
    if (position < array.end) return;
    u64 low = array.number + 1;
#pragma unroll 1
    for (u64 high = tiling_.arrays - 1; low < high;) {
      const u64 middle = (low + high) / 2;
      offset(middle + 1) <= position ? low = middle + 1 : high = middle;
    }
    array = {low, offset(low), offset(low + 1)};
  }

  Element element_at(Whereabouts& there, u64 position) const {
    move_to(there, position);
    const ListedArray<Element> array(tiling_, there.number);
    if (array.is_dense()) return (array.start() + (position - there.start)).load();
    ScalarBatch<Element, 1> one{};
    array.load(one, position - there.start);
    return one.elements[0];
  }

  const Tiling& tiling_;
  u64 origin_;
  Whereabouts here_;
};

}  // namespace redux::kernel
