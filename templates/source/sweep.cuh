// Stage 1 for a flat input: cuts it into tiles of aligned vectors, and loads this block's share.
#pragma once

#include "templates/core/fold.cuh"
#include "templates/source/operands.cuh"

namespace redux::kernel {

// The blocks take the tiles in turn, so any grid is right at any size. The constructor works out
// the first addresses, and can do so while the kernel before is still running.
template <class T, class Tuning>
class Loader {
 public:
  using Loaded = Vector<T, Tuning::vector_bytes>;

  explicit Loader(const Arguments& arguments)
      : arguments_(arguments),
        sweep_(arguments.sweep),
        stride_(i64{sweep_.step} * i32(arguments.blocks)),
        start_(sweep_.origin + i64{sweep_.step} * i32(block_index())),
        from_((body() + start_ + thread_index()).computed_now()),
        left_(compute_now(vectors_left())),
        edge_(find_edge().computed_now()) {}

  // Asks L2 for this block's first tiles.
  void prefetch() const {
    if (thread_index() != 0) return;
    u64 start = start_;
#pragma unroll 1
    for (u32 i = 0; i < sweep_.prefetch_tiles && start < sweep_.vectors; ++i, start += stride_) {
      (body() + start).for_each_stream([&](int k, const void* address, u32 width) {
        if (k == 0) prefetch_to_l2(address, tile_length(start) * width);
      });
    }
  }

  // Gives each of this thread's batches to `folder`.
  template <class Folder>
  void feed(Folder& folder) {
#pragma unroll 1
    do {
#pragma unroll 1
      for (i32 ahead = 0; ahead < tile_vectors; ahead += batch_vectors) feed_batch(folder, ahead);
      start_ += stride_;
      from_ = from_ + stride_;
      left_ = vectors_left();
    } while (start_ < sweep_.vectors);  // a backward sweep wraps below zero
  }

  // This thread's element of the head or tail.
  bool has_edge() const { return edge_.address() != 0; }
  T edge() const { return has_edge() ? edge_.load() : T{}; }
  u64 edge_index() const {
    return thread_index() + (thread_index() < sweep_.head ? 0 : sweep_.vectors * Loaded::lanes);
  }

 private:
  static constexpr i32 tile_vectors =
      Tuning::block_size * Tuning::elements_per_thread / Loaded::lanes;
  static constexpr i32 batch_vectors = Tuning::block_size * Tuning::unroll;
  static_assert(tile_vectors > 0 && tile_vectors % batch_vectors == 0);

  Cursor<Loaded> body() const { return Cursor<Loaded>::at_body(arguments_); }
  i32 tile_length(u64 start) const {
    return i32(lesser<u64>(sweep_.vectors - start, tile_vectors));
  }
  i32 vectors_left() const { return tile_length(start_) - i32(thread_index()); }

  // Head and tail have at most 62 elements, so the first threads of block 0 take one each.
  Cursor<T> find_edge() const {
    if (block_index() != 0 || thread_index() >= sweep_.edges) return {};
    return Cursor<T>::at_body(arguments_) + -i32{sweep_.head} + edge_index();
  }

  // A short tile takes the same predicated code as a full one: its loads are then all in flight
  // at once too, and the kernel stays small, which counts when its code comes from DRAM.
  template <class Folder>
  void feed_batch(Folder& folder, i32 ahead) const {
    const u64 first_index = sweep_.head + (start_ + ahead + thread_index()) * Loaded::lanes;
    Batch<Loaded, Tuning::unroll> batch{{}, left_ - ahead, first_index, Tuning::block_size};
    if (!is_zip<T> || from_.has_vectors_of(Loaded::bytes)) {
      load_together<Tuning::load_hint>(
          batch.vectors, [&](int i) { return from_ + ahead + i * Tuning::block_size; },
          [&](int i) { return batch.has(i); });
    } else if constexpr (is_zip<T>) {
      load_skewed(from_ + ahead, batch);
    }
    // An empty body needs no test. This one is here as a branch that the assembler cannot see
    // through: in straight code it saves registers by using the first load before issuing the last.
    if (compute_now(sweep_.step) != 0) folder.add(batch);
  }

  // The operands after the first come word by word, through L1. For elements smaller than a word,
  // this reads up to 4 bytes on either side of the body, which the host keeps within the input.
  template <class Batch>
  static void load_skewed(Cursor<Loaded> from, Batch& batch) {
    using Word = Vector<u32, 4>;
    constexpr int words = Loaded::bytes / 4;
    constexpr int spare = width_of<T> < 4 ? 1 : 0;
#pragma unroll
    for (int i = 0; i < Batch::count; ++i, from = from + Tuning::block_size) {
      batch.vectors[i].part[0] = load_vector_if<Tuning::load_hint>(batch.has(i), from.at[0]);
#pragma unroll
      for (int k = 1; k < operands_of<T>; ++k) {
        const u32 shift = spare * (reinterpret_cast<u64>(from.at[k]) % 4);
        const auto* start =
            reinterpret_cast<const Word*>(reinterpret_cast<const u8*>(from.at[k]) - shift);
        u32 word[words + spare];
#pragma unroll
        for (int w = 0; w < words + spare; ++w) {
          word[w] = load_vector_if<LoadHint::plain>(batch.has(i), start + w).word[0];
        }
#pragma unroll
        for (int w = 0; w < words; ++w) {
          batch.vectors[i].part[k].word[w] =
              u32((u64{word[w + spare]} << 32 | word[w]) >> 8 * shift);
        }
      }
    }
  }

  const Arguments& arguments_;
  const Sweep& sweep_;
  i64 stride_;
  u64 start_;            // the current tile's first vector
  Cursor<Loaded> from_;  // this thread's first vector in that tile
  i32 left_;             // vectors from there to the tile's end
  Cursor<T> edge_;
};

// Waits for the kernel before, then loads and folds this thread's share of the input.
template <class Op, class Tuning>
inline typename Op::Accumulator fold_input(const Arguments& arguments) {
  using Input = Loader<typename Op::Element, Tuning>;
  Input input(arguments);
  input.prefetch();
  await_previous_kernel();

  // Loaded first and folded last, so that it costs no trip to memory of its own.
  const typename Op::Element edge = input.edge();
  FolderOf<Op, typename Input::Loaded> folder;
  input.feed(folder);
  const auto total = folder.total();
  if (!input.has_edge()) return total;
  if constexpr (requires { Op::folds_in_order; }) {
    return Op::combine(total, Op::fold(Op::identity(), edge, input.edge_index()));
  } else {
    return Op::fold(total, edge, input.edge_index());
  }
}

}  // namespace redux::kernel
