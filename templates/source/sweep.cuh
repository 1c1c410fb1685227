// Stage 1: cuts the input into tiles of aligned vectors, and loads this block's share.
#pragma once

#include "templates/core/arguments.cuh"
#include "templates/core/vector.cuh"

namespace redux::kernel {

// The blocks take the tiles in turn, so any grid is right at any size. The constructor works out
// the first addresses, and can do so while the kernel before is still running.
template <class T, class Tuning>
class Loader {
 public:
  using Loaded = Vector<T, Tuning::vector_bytes>;

  explicit Loader(const Arguments& arguments)
      : sweep_(arguments.sweep),
        stride_(i64{sweep_.step} * i32(arguments.blocks)),
        start_(sweep_.origin + i64{sweep_.step} * i32(block_index())),
        from_(compute_now(body() + start_ + thread_index())),
        left_(compute_now(vectors_left())),
        edge_(compute_now(find_edge())) {}

  // Asks L2 for this block's first tiles.
  void prefetch() const {
    if (thread_index() != 0) return;
    u64 start = start_;
#pragma unroll 1
    for (u32 i = 0; i < sweep_.prefetch_tiles && start < sweep_.vectors; ++i, start += stride_) {
      prefetch_to_l2(body() + start, tile_length(start) * Tuning::vector_bytes);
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
      from_ += stride_;
      left_ = vectors_left();
    } while (start_ < sweep_.vectors);  // a backward sweep wraps below zero
  }

  // This thread's element of the head or tail, or null.
  const T* edge() const { return edge_; }
  u64 edge_index() const {
    return thread_index() + (thread_index() < sweep_.head ? 0 : sweep_.vectors * Loaded::lanes);
  }

 private:
  static constexpr i32 tile_vectors =
      Tuning::block_size * Tuning::elements_per_thread / Loaded::lanes;
  static constexpr i32 batch_vectors = Tuning::block_size * Tuning::unroll;
  static_assert(tile_vectors > 0 && tile_vectors % batch_vectors == 0);

  const Loaded* body() const { return static_cast<const Loaded*>(sweep_.body); }
  i32 tile_length(u64 start) const {
    return i32(lesser<u64>(sweep_.vectors - start, tile_vectors));
  }
  i32 vectors_left() const { return tile_length(start_) - i32(thread_index()); }

  // Head and tail have at most 62 elements, so the first threads of block 0 take one each.
  const T* find_edge() const {
    if (block_index() != 0 || thread_index() >= sweep_.edges) return nullptr;
    return static_cast<const T*>(sweep_.body) - sweep_.head + edge_index();
  }

  // A short tile takes the same predicated code as a full one: its loads are then all in flight
  // at once too, and the kernel stays small, which counts when its code comes from DRAM.
  template <class Folder>
  void feed_batch(Folder& folder, i32 ahead) const {
    const u64 first_index = sweep_.head + (start_ + ahead + thread_index()) * Loaded::lanes;
    Batch<Loaded, Tuning::unroll> batch{{}, left_ - ahead, first_index, Tuning::block_size};
#pragma unroll
    for (int i = 0; i < batch.count; ++i) {
      const Loaded* from = from_ + ahead + i * Tuning::block_size;
      batch.vectors[i] = load_vector_if<Tuning::load_hint>(batch.has(i), from);
    }
    // An empty body needs no test. This one is here as a branch that the assembler cannot see
    // through: in straight code it saves registers by using the first load before issuing the last.
    if (compute_now(sweep_.step) != 0) folder.add(batch);
  }

  const Sweep& sweep_;
  i64 stride_;
  u64 start_;           // the current tile's first vector
  const Loaded* from_;  // this thread's first vector in that tile
  i32 left_;            // vectors from there to the tile's end
  const T* edge_;
};

}  // namespace redux::kernel
