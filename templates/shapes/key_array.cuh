// Finds where the runs of equal keys end, and copies the key of each.
#pragma once

#include "templates/shapes/tiles.cuh"

namespace redux::kernel {

// So many neighbours, of which `left` are in the input. They come in vectors where they can.
template <int count, class T>
inline ScalarBatch<T, count> load_neighbours(Cursor<T> from, i32 left) {
  constexpr u32 bytes = lesser<u32>(count * width_of<T>, 16);
  if constexpr (bytes >= 4) {
    if (left >= count && from.address() % bytes == 0 && from.has_vectors_of(bytes)) {
      using Loaded = Vector<T, bytes>;
      Loaded vectors[count / Loaded::lanes];
#pragma unroll
      for (int v = 0; v < count / Loaded::lanes; ++v) {
        vectors[v] = (from.template as<Loaded>() + v).load_if(true);
      }
      ScalarBatch<T, count> all{{}, left, 0, 1};
#pragma unroll
      for (int i = 0; i < count; ++i) all.set(i, vectors[i / Loaded::lanes][i % Loaded::lanes]);
      return all;
    }
  }
  return load_scalars<count>(from, left, 0, 1);
}

// Of the runs that end in a stretch of the keys.
struct RunEnds {
  u32 count;
  u32 last;  // elements from the stretch's start to the last end, or 0
};

struct RunCounts {
  using Accumulator = u64;
  static u64 combine(u64 a, u64 b) { return a + b; }
};

inline void store_count(const Keys& keys, u64 runs) {
  with_index_encoder(keys.count_encoding,
                     [&](auto encode) { store_element(keys.count, 0, encode(i64(runs))); });
}

// Only its width tells one type of key from another.
class KeyArray {
 public:
  explicit KeyArray(const Tiling& tiling) : keys_(tiling.offsets), length_(tiling.length) {}

  void prefetch(Span span) const {
    if (keys_.step != 1) return;
    prefetch_within(static_cast<const u8*>(keys_.begins) + span.start * keys_.bytes,
                    span.length * keys_.bytes);
  }

  // A bit for each of so many keys, if a run ends with it.
  template <int count>
  u32 ends_from(u64 first) const {
    const i32 left = left_of(length_, first);
    u32 ends = 0;
    with_keys(first, [&]<class Key>(const Key* keys) {
      if (keys_.step != 1)
        return walk(keys, lesser(left - 1, count), [&](i32 i) { ends |= 1U << i; });
      const Key after = load_element_if(left > count, keys + count);
      const auto own = load_neighbours<count>(Cursor<Key>{{keys}}, left);
#pragma unroll
      for (int i = 0; i < count; ++i) {
        if (own.elements[i] != (i + 1 < count ? own.elements[(i + 1) % count] : after))
          ends |= 1U << i;
      }
    });
    if (left > count) return ends;
    const u32 last = 1U << left >> 1;
    return left == 0 ? 0 : (ends & (last - 1)) | last;
  }

  // By one thread, of a stretch that is not the last.
  RunEnds ends_in(u64 first, i32 length) const {
    RunEnds all{};
    with_keys(first, [&](const auto* keys) {
      walk(keys, length, [&](i32 i) { all = {all.count + 1, u32(i + 1)}; });
    });
    return all;
  }

  // A warp copies the keys that lie at so many `spots` after `first`, to `unique` from `place` on.
  void copy(u64 first, const u16* spots, u32 count, void* unique, u64 place) const {
    with_keys(first, [&]<class Key>(const Key* keys) {
      constexpr u32 depth = 4;
      Key* const to = static_cast<Key*>(unique) + place;
#pragma unroll 1
      for (u32 run = thread_index() % warp_size; run < count; run += depth * warp_size) {
        Key loaded[depth];
#pragma unroll
        for (u32 i = 0, at = run; i < depth; ++i, at += warp_size) {
          loaded[i] = load_element_if(at < count, keys + (at < count ? spots[at] : 0) * keys_.step);
        }
#pragma unroll
        for (u32 i = 0, at = run; i < depth; ++i, at += warp_size) {
          if (at < count) to[at] = loaded[i];
        }
      }
    });
  }

  void copy_one(u64 at, void* unique, u64 place) const {
    with_keys(at, [&](const auto* key) { store_element(unique, place, load_element(key)); });
  }

 private:
  void with_keys(u64 first, auto use) const {
    const i64 skipped = i64(first) * keys_.step;
    if (keys_.bytes == 4) return use(static_cast<const u32*>(keys_.begins) + skipped);
    if (keys_.bytes == 8) return use(static_cast<const u64*>(keys_.begins) + skipped);
    if (keys_.bytes == 2) return use(static_cast<const u16*>(keys_.begins) + skipped);
    use(static_cast<const u8*>(keys_.begins) + skipped);
  }

  // Calls at_end(i) for each of so many keys that differs from the next.
  void walk(const auto* keys, i32 count, auto at_end) const {
#pragma unroll 1
    for (i32 i = 0; i < count; ++i, keys += keys_.step) {
      if (load_element(keys) != load_element(keys + keys_.step)) at_end(i);
    }
  }

  const Offsets& keys_;
  u64 length_;
};

}  // namespace redux::kernel
