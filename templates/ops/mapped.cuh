// Operators that are made of others: by changing the elements on their way in, or by running two
// over one read.
#pragma once

#include "templates/core/block.cuh"
#include "templates/core/convert.cuh"
#include "templates/core/fold.cuh"
#include "templates/source/operands.cuh"

namespace redux::kernel {

// `Inner`, over elements T that Map::apply(vector) turns into its own.
template <class T, class Map, class Inner>
struct Mapped : Inner {
  using Element = T;
  using Accumulator = typename Inner::Accumulator;

  static Accumulator fold(Accumulator total, T element, u64 index) {
    return Inner::fold(total, Map::apply(alone(element))[0], index);
  }

  template <class ScalarBatch>
  static auto mapped(const ScalarBatch& scalars) {
    auto changed = scalars.template like<typename Inner::Element>();
#pragma unroll
    for (int i = 0; i < ScalarBatch::count; ++i) {
      changed.elements[i] = Map::apply(alone(scalars.elements[i]))[0];
    }
    return changed;
  }

  static Accumulator fold_scalars(const auto& scalars) {
    return kernel::fold_scalars<Inner>(mapped(scalars));
  }

  class ScalarFolder {
   public:
    void add(const auto& scalars) { inner_.add(mapped(scalars)); }
    Accumulator total() const { return inner_.total(); }

   private:
    ScalarFolderOf<Inner> inner_;
  };

  template <class Loaded>
  class Folder {
   public:
    template <class Batch>
    void add(const Batch& batch) {
      typename Batch::template Of<Changed> changed{{}, batch.left, batch.first_index, batch.stride};
#pragma unroll
      for (int i = 0; i < Batch::count; ++i) changed.vectors[i] = Map::apply(batch.vectors[i]);
      inner_.add(changed);
    }

    Accumulator total() const { return inner_.total(); }

   private:
    using Changed = decltype(Map::apply(Loaded{}));
    FolderOf<Inner, Changed> inner_;
  };
};

// What a map gives where its values do not pack into words.
template <class T, int count>
struct Values {
  static constexpr int lanes = count;

  T value[lanes];

  T operator[](int lane) const { return value[lane]; }
};

// A map that takes each element through Change::element().
template <class Change>
struct ElementMap {
  template <class Loaded>
  static auto apply(const Loaded& vector) {
    Values<decltype(Change::element(vector[0])), Loaded::lanes> values;
#pragma unroll
    for (int lane = 0; lane < Loaded::lanes; ++lane)
      values.value[lane] = Change::element(vector[lane]);
    return values;
  }
};

// A map that takes each word through Change::word(), giving elements To of the same size.
template <class Change, class To>
struct WordMap {
  template <class Loaded>
  static Vector<To, Loaded::bytes> apply(const Loaded& vector) {
    auto words = Lanes<To>::words_of(vector);
#pragma unroll
    for (auto& word : words.at) word = Change::word(word);
    return bit_cast<Vector<To, Loaded::bytes>>(words);
  }
};

// That of a signed integer is unsigned, so that the lowest has one too.
template <class T>
using MagnitudeOf = If<is_signed_integer<T>, Bits<T>, T>;

template <class T>
struct Magnitude : WordMap<Magnitude<T>, MagnitudeOf<T>> {
  using Word = typename Lanes<T>::Word;

  static Word word(Word word) {
    const Word negatives = is_signed_integer<T> ? Lanes<T>::tops(word) : 0;
    return is_float<T> ? word & ~Lanes<T>::signs : (word ^ negatives * Lanes<T>::lane) + negatives;
  }
};

enum class StandIn { zero, one, minus_infinity };

template <class T, StandIn stand_in>
struct ReplaceNan : WordMap<ReplaceNan<T, stand_in>, T> {
  using Word = typename Lanes<T>::Word;

  static constexpr Word infinity = infinity_bits<T>;
  static constexpr Word bits = stand_in == StandIn::zero  ? 0
                               : stand_in == StandIn::one ? infinity >> 1 & infinity
                                                          : infinity | (Lanes<T>::lane / 2 + 1);

  static Word word(Word word) {
    const Word nans = Lanes<T>::above(word, infinity);
    return (word & ~(nans * Lanes<T>::lane)) | nans * bits;
  }
};

// With `skips_nan`, `Inner` sees a value that changes nothing in place of each NaN.
template <bool skips_nan, StandIn stand_in, class Inner, class T = typename Inner::Element>
using Skipping = If<skips_nan, Mapped<T, ReplaceNan<T, stand_in>, Inner>, Inner>;

struct Widen {
  template <class Loaded>
  static auto apply(const Loaded& vector) {
    return widen(vector);
  }

  template <class T, int count, int bytes>
  static auto apply(const Vector<Zip<T, count>, bytes>& vectors) {
    using Wide = decltype(widen(vectors.part[0]));
    Vector<Zip<decltype(Wide{}[0]), count>, Wide::bytes> wide;
#pragma unroll
    for (int k = 0; k < count; ++k) wide.part[k] = widen(vectors.part[k]);
    return wide;
  }
};

// An operator over f16 serves the 8-bit floats too, and one over bool serves b8.
template <class T, class Inner>
using Widened = Mapped<T, Widen, Inner>;

template <class First, class Second>
struct Both {
  using Element = typename First::Element;

  struct Accumulator {
    typename First::Accumulator first;
    typename Second::Accumulator second;
  };

  static Accumulator identity() { return {First::identity(), Second::identity()}; }

  static Accumulator fold(Accumulator total, Element element, u64 index) {
    return {First::fold(total.first, element, index), Second::fold(total.second, element, index)};
  }

  static Accumulator fold_scalars(const auto& scalars) {
    return {kernel::fold_scalars<First>(scalars), kernel::fold_scalars<Second>(scalars)};
  }

  static Accumulator combine(Accumulator a, Accumulator b) {
    return {First::combine(a.first, b.first), Second::combine(a.second, b.second)};
  }

  static Accumulator reduce_warp(Accumulator mine) {
    return {kernel::reduce_warp<First>(mine.first), kernel::reduce_warp<Second>(mine.second)};
  }

  template <class FirstFolder, class SecondFolder>
  class Folders {
   public:
    void add(const auto& batch) {
      first_.add(batch);
      second_.add(batch);
    }

    Accumulator total() const { return {first_.total(), second_.total()}; }

   private:
    FirstFolder first_;
    SecondFolder second_;
  };

  template <class Loaded>
  using Folder = Folders<FolderOf<First, Loaded>, FolderOf<Second, Loaded>>;
  using ScalarFolder = Folders<ScalarFolderOf<First>, ScalarFolderOf<Second>>;
};

}  // namespace redux::kernel
