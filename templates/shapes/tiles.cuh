// What the kernels for rows, columns and segments share: their inputs, and their turns at the
// tiles.
#pragma once

#include "templates/core/block.cuh"
#include "templates/core/fold.cuh"
#include "templates/core/store.cuh"

namespace redux::kernel {

// A stretch of the input, in elements.
struct Span {
  u64 start;
  u64 length;

  u64 end() const { return start + length; }
};

// This thread's place among the block's groups of 2^bits threads.
struct Group {
  u32 bits;

  u32 lanes() const { return 1 << bits; }
  u32 lane() const { return thread_index() & (lanes() - 1); }
  u32 index() const { return thread_index() >> bits; }
};

// Asks L2 for the whole 16-byte units among these bytes, or among the first of very many.
inline void prefetch_within(const void* start, u64 bytes) {
  const u64 skipped = -reinterpret_cast<u64>(start) % 16;
  if (bytes < skipped + 16) return;
  prefetch_to_l2(static_cast<const u8*>(start) + skipped,
                 u32(lesser<u64>(bytes - skipped, 64 << 10)) / 16 * 16);
}

// Where an output's run starts, along any axis.
inline u64 start_of(const Tiling& tiling, u64 output) {
  if (tiling.outputs == tiling.inner) return output;
  return output / tiling.inner * tiling.outer_stride + output % tiling.inner;
}

// Loads the elements that lie `stride` apart, within `left` of the first.
template <int count, class T>
inline ScalarBatch<T, count> load_scalars(const T* from, i32 left, u64 first_index, i32 stride) {
  ScalarBatch<T, count> scalars{{}, left, first_index, stride};
#pragma unroll
  for (int i = 0; i < count; ++i)
    scalars.elements[i] = load_element_if(i * stride < left, from + i * stride);
  return scalars;
}

// Something for each of an operator's inputs. With one input, `second` is not used.
template <class T>
struct ForInputs {
  T first;
  T second;
};

template <class Op>
class Inputs {
 public:
  using Element = typename Op::Element;

  explicit Inputs(const TiledArguments& arguments)
      : first(static_cast<const Element*>(arguments.tiling.input)),
        second(static_cast<const Element*>(arguments.second_input)) {}

  // What load(input) gives for each.
  auto each(auto load) const {
    ForInputs<decltype(load(first))> loaded{load(first), {}};
    if constexpr (takes_pairs<Op>) loaded.second = load(second);
    return loaded;
  }

  template <class ScalarBatch>
  static typename Op::Accumulator fold(const ScalarBatch& scalars, const ScalarBatch& others) {
    if constexpr (takes_pairs<Op>) {
      auto total = Op::identity();
#pragma unroll
      for (int i = 0; i < ScalarBatch::count; ++i) {  // absent elements are zeros, and add nothing
        total = Op::combine(total, Op::fold_pair(Lanes<Element>::alone(scalars.elements[i]),
                                                 Lanes<Element>::alone(others.elements[i])));
      }
      return total;
    } else {
      return fold_scalars<Op>(scalars);
    }
  }

  void prefetch(Span span) const {
    prefetch_within(first + span.start, span.length * sizeof(Element));
    if (takes_pairs<Op>) prefetch_within(second + span.start, span.length * sizeof(Element));
  }

  const Element* first;
  const Element* second;
};

// Folds what Inputs::each() loads of one run, a ScalarBatch at a time. Their indices rise.
template <class Op>
class ScalarsOfInputs {
 public:
  void add(const auto& scalars, const auto& others) {
    if constexpr (takes_pairs<Op>) {
      folder_.add(Inputs<Op>::fold(scalars, others));
    } else {
      folder_.add(scalars);
    }
  }

  typename Op::Accumulator total() const { return folder_.total(); }

 private:
  If<takes_pairs<Op>, Chain<Op>, ScalarFolderOf<Op>> folder_;
};

// Waits for the kernel before, and gives each of this block's tiles to `fold`. L2 is asked for
// span_of(tile) some turns ahead.
template <class Op>
inline void for_each_tile(const TiledArguments& arguments, auto span_of, auto fold) {
  const Tiling& tiling = arguments.tiling;
  const u32 ahead = thread_index() == 0 ? tiling.prefetch_tiles : 0;
  const auto prefetch = [&](u64 tile) {
    if (tile < tiling.tiles) Inputs<Op>(arguments).prefetch(span_of(tile));
  };
#pragma unroll 1
  for (u32 i = 0; i < ahead; ++i) prefetch(block_index() + u64{i} * arguments.blocks);
  await_previous_kernel();
#pragma unroll 1
  for (u64 tile = block_index(); tile < tiling.tiles; tile += arguments.blocks) {
    if (ahead > 0) prefetch(tile + u64{ahead} * arguments.blocks);
    fold(tile);
  }
}

// What a loop's counter has left, as far as 32 bits need to tell.
inline i32 left_of(u64 count, u64 done) {
  return done < count ? i32(lesser<u64>(count - done, 1 << 30)) : 0;
}

// A branch that the assembler cannot see through. In straight code it saves registers by using the
// first load before it issues the last.
inline bool all_loads_are_issued(const TiledArguments& arguments) {
  return compute_now(i32(arguments.blocks)) != 0;
}

}  // namespace redux::kernel
