// The operators `count_nonzero`, `any` and `all`. NaN is not zero, and -0 is.
#pragma once

#include "templates/ops/sum.cuh"

namespace redux::kernel {

template <class T, bool counts_zeros>
struct Count : IntegerSum<u64, i64> {
  using Element = T;

  static u64 fold(u64 count, T element, u64) {
    return count + ((to_number(element) == 0) == counts_zeros ? 1 : 0);
  }

  template <class Loaded>
  static u64 fold_vector(const Loaded& vector) {
    using Word = typename Lanes<T>::Word;
    Word counts = 0;  // one in each lane
#pragma unroll
    for (const Word word : Lanes<T>::words_of(vector).at) counts += Lanes<T>::nonzero(word);
    const auto nonzeros = u32(counts * Lanes<T>::ones >> (8 * sizeof(Word) - Lanes<T>::width));
    return counts_zeros ? Loaded::lanes - nonzeros : nonzeros;
  }
};

template <class T, class, bool>
using CountNonzero = Count<T, false>;

template <class T, class, bool>
struct Any : Count<T, false> {
  static bool result(u64 nonzeros) { return nonzeros > 0; }
};

template <class T, class, bool>
struct All : Count<T, true> {
  static bool result(u64 zeros) { return zeros == 0; }
};

}  // namespace redux::kernel
