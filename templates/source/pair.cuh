// The second input of an operator that has two. Its elements are loaded at the first one's indices.
#pragma once

#include "templates/core/combine.cuh"
#include "templates/core/vector.cuh"

namespace redux::kernel {

// Whether the operator has fold_pair(vector, vector) -> Accumulator.
template <class Op>
concept takes_pairs = requires(Vector<typename Op::Element, 16> vector) {
  Op::fold_pair(vector, vector);
};

template <class Op, class Loaded, LoadHint hint>
class PairFolder {
 public:
  using Element = typename Op::Element;
  using Accumulator = typename Op::Accumulator;

  PairFolder(const Element* others, u32 skew) : others_(others), skew_(skew) {}

  // Absent vectors are zeros, and add nothing.
  template <class Batch>
  void add(const Batch& batch) {
    Loaded others[Batch::count];
    skew_ == 0 ? load_aligned(batch, others) : load_skewed(batch, others);
    const auto fold = [&](int i) { return Op::fold_pair(batch.vectors[i], others[i]); };
    chain_.add(fold_pairwise<Batch::count>(fold, [](auto a, auto b) { return Op::combine(a, b); }));
  }

  Accumulator total() const { return chain_.total(); }

 private:
  template <class Batch>
  void load_aligned(const Batch& batch, Loaded (&others)[Batch::count]) const {
#pragma unroll
    for (int i = 0; i < Batch::count; ++i) {
      const auto* from = reinterpret_cast<const Loaded*>(others_ + batch.index(i));
      others[i] = load_vector_if<hint>(batch.has(i), from);
    }
  }

  // Word by word, through L1. For elements smaller than a word it reads up to 4 bytes on either
  // side of the body, which the host keeps within the input.
  template <class Batch>
  void load_skewed(const Batch& batch, Loaded (&others)[Batch::count]) const {
    using Word = Vector<u32, 4>;
    constexpr int spare = sizeof(Element) < 4 ? 1 : 0;
    const u32 shift = spare * (skew_ % 4);
    u32 words[Batch::count][Loaded::words + spare];
#pragma unroll
    for (int i = 0; i < Batch::count; ++i) {
      const auto* start = reinterpret_cast<const u8*>(others_ + batch.index(i)) - shift;
#pragma unroll
      for (int w = 0; w < Loaded::words + spare; ++w) {
        const Word* from = reinterpret_cast<const Word*>(start) + w;
        words[i][w] = load_vector_if<LoadHint::plain>(batch.has(i), from).word[0];
      }
    }
#pragma unroll
    for (int at = 0; at < Batch::count * Loaded::words; ++at) {
      const u32* word = &words[at / Loaded::words][at % Loaded::words];
      others[at / Loaded::words].word[at % Loaded::words] =
          u32((u64{word[spare]} << 32 | word[0]) >> 8 * shift);
    }
  }

  const Element* others_;
  u32 skew_;  // bytes past the alignment of a vector
  Chain<Op> chain_;
};

}  // namespace redux::kernel
