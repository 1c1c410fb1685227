// The operators `bit_and`, `bit_or` and `bit_xor`. They work on whole words until the very end.
#pragma once

#include "templates/core/vector.cuh"

namespace redux::kernel {

enum class Gate { bit_and, bit_or, bit_xor };

template <class T, Gate gate>
struct Bitwise {
  using Element = T;
  using Word = typename Lanes<T>::Word;
  using Accumulator = Word;

  static Word identity() { return gate == Gate::bit_and ? ~Word{0} : 0; }

  static Word combine(Word a, Word b) {
    return gate == Gate::bit_and ? a & b : gate == Gate::bit_or ? a | b : a ^ b;
  }

  static Word fold(Word total, T element, u64) {
    return combine(total, (identity() & ~Lanes<T>::lane) | bit_cast<Bits<T>>(element));
  }

  template <class Loaded>
  static Word fold_vector(const Loaded& vector) {
    Word total = identity();
#pragma unroll
    for (const Word word : Lanes<T>::words_of(vector).at) total = combine(total, word);
    return total;
  }

  static T result(Word total) {
    if constexpr (sizeof(T) <= 2) total = combine(total, total >> 16);
    if constexpr (sizeof(T) == 1) total = combine(total, total >> 8);
    return T(total & Lanes<T>::lane);
  }
};

template <class T, class, bool>
using BitAnd = Bitwise<T, Gate::bit_and>;
template <class T, class, bool>
using BitOr = Bitwise<T, Gate::bit_or>;
template <class T, class, bool>
using BitXor = Bitwise<T, Gate::bit_xor>;

}  // namespace redux::kernel
