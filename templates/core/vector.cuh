// The elements of one load, a batch of loads, and arithmetic on all of a word's lanes at once.
#pragma once

#include "templates/core/intrinsics.cuh"

namespace redux::kernel {

// Held as words, so that the compiler keeps small elements packed.
template <class T, int size>
struct Vector {
  static constexpr int bytes = size;
  static constexpr int lanes = bytes / sizeof(T);
  static constexpr int words = bytes / 4;

  u32 word[words];

  T operator[](int lane) const {
    if constexpr (sizeof(T) == 8) {
      return bit_cast<T>(u64{word[2 * lane + 1]} << 32 | word[2 * lane]);
    } else {
      constexpr int per_word = 4 / sizeof(T);
      return bit_cast<T>(Bits<T>(word[lane / per_word] >> (lane % per_word * 8 * sizeof(T))));
    }
  }
};

// The vectors that a thread has in flight at once. In a short tile, the last ones are absent.
template <class Loaded, int unroll>
struct Batch {
  static constexpr int count = unroll;
  template <class Other>
  using Of = Batch<Other, unroll>;

  Loaded vectors[count];
  i32 left;         // vectors from the first of them to the tile's end
  u64 first_index;  // of the first one's first element
  i32 stride;       // vectors from one to the next

  void set(int i, Loaded vector) { vectors[i] = vector; }
  bool has(int i) const { return i * stride < left; }
  u64 index(int i) const { return first_index + u32(i * stride * Loaded::lanes); }
};

// Elements that are not folded as a vector: those of a short row, or down a column. There is at
// least one, and the last ones may be absent.
template <class T, int most>
struct ScalarBatch {
  static constexpr int count = most;

  T elements[count];
  i32 left;  // indices from the first of them to the run's end
  u64 first_index;
  i32 stride;            // indices from one to the next
  bool is_full = false;  // set where the compiler can see it, this spares the tests

  void set(int i, T element) { elements[i] = element; }
  bool has(int i) const { return i == 0 || is_full || i * stride < left; }
  bool is_first(int i) const { return i == 0; }
  bool is_hidden(int) const { return false; }
  bool has_any() const { return true; }
  u64 index(int i) const { return first_index + u32(i * stride); }

  // With room for other elements in the same places.
  template <class Other>
  ScalarBatch<Other, most> like() const {
    return {{}, left, first_index, stride, is_full};
  }
};

// The same, but any of its elements may be absent, as those that a mask hides are.
template <class T, int most>
struct SparseBatch {
  static constexpr int count = most;

  T elements[count];
  u32 present;  // a bit for each
  u32 hidden;   // and for each that lies within the run, but is not present
  u64 first_index;
  i32 stride;

  bool has(int i) const { return (present >> i & 1) != 0; }
  bool is_first(int i) const { return (present & ((2U << i) - 1)) == 1U << i; }
  bool is_hidden(int i) const { return (hidden >> i & 1) != 0; }
  bool has_any() const { return present != 0; }
  u64 index(int i) const { return first_index + u32(i * stride); }

  template <class Other>
  SparseBatch<Other, most> like() const {
    return {{}, present, hidden, first_index, stride};
  }
};

// A word is 32 bits of elements, or one element of 64.
template <class T>
struct Lanes {
  using Word = If<sizeof(T) == 8, u64, u32>;

  static constexpr int width = 8 * sizeof(T);
  static constexpr Word lane = Bits<T>(~Bits<T>{0});
  static constexpr Word ones = ~Word{0} / lane;
  static constexpr Word signs = ones << (width - 1);

  template <int count>
  struct Array {
    Word at[count];
  };

  template <class Loaded>
  static auto words_of(const Loaded& vector) {
    return bit_cast<Array<Loaded::bytes / sizeof(Word)>>(vector);
  }

  // A vector whose first lane is `element`, and whose others are zero.
  static auto alone(T element) {
    return bit_cast<Vector<T, sizeof(Word)>>(Word{bit_cast<Bits<T>>(element)});
  }

  // 1 in each lane whose top bit is set.
  static Word tops(Word word) { return (word & signs) >> (width - 1); }

  // 1 in each lane that, but for its top bit, is above `limit`.
  static Word above(Word word, Word limit) {
    return tops((word & ~signs) + (~signs - limit * ones));
  }

  // 1 in each lane that is not zero. -0 is zero.
  static Word nonzero(Word word) {
    return tops(((word & ~signs) + ~signs) | (is_float<T> ? 0 : word));
  }
};

// combine() over leaf(first) to leaf(first + count - 1), as a balanced tree.
template <int count, int first = 0>
inline auto fold_pairwise(auto leaf, auto combine) {
  if constexpr (count == 1) {
    return leaf(first);
  } else {
    return combine(fold_pairwise<count / 2, first>(leaf, combine),
                   fold_pairwise<count - count / 2, first + count / 2>(leaf, combine));
  }
}

template <int count>
inline auto add_pairwise(auto leaf) {
  return fold_pairwise<count>(leaf, [](auto a, auto b) { return a + b; });
}

}  // namespace redux::kernel
