// Fits the operators that round to the tree. They are given a leaf at a time, as a batch of
// scalars.
#pragma once

#include "templates/core/store.cuh"
#include "templates/ops/logsumexp.cuh"
#include "templates/ops/portable_math.cuh"
#include "templates/tree/order.cuh"

namespace redux::kernel {

// The tree goes on within a leaf, down to its elements.
template <class Op>
struct OneByOne : Op {
  using Accumulator = typename Op::Accumulator;

  template <class Leaf>
  static Accumulator fold_scalars(const Leaf& leaf) {
    return fold_pairwise<Leaf::count>(
        [&](int i) {
          if (leaf.has(i)) return Op::fold(Op::neutral(), leaf.elements[i], leaf.index(i));
          return leaf.is_hidden(i) ? Op::identity() : Op::neutral();
        },
        [](Accumulator a, Accumulator b) { return Op::combine(a, b); });
  }
};

// Adding +0 would turn a -0 into +0.
template <class Sum>
struct PaddedSum : Sum {
  using Accumulator = typename Sum::Accumulator;

  static constexpr bool is_symmetric = true;

  static Accumulator neutral() { return -Accumulator{0}; }
  static Accumulator result(Accumulator total) { return with_plain_nan(total); }
};

// For an operator whose identity may sway the bits: a flag tells whether there is anything.
template <class Op>
struct Flagged {
  using Element = typename Op::Element;

  struct Accumulator {
    typename Op::Accumulator total;
    u32 is_there;
  };

  static Accumulator identity() { return {Op::identity(), 0}; }
  static Accumulator neutral() { return identity(); }

  static Accumulator fold(Accumulator before, Element element, u64 index) {
    return {Op::fold(before.total, element, index), 1};
  }

  static Accumulator fold_scalars(const auto& leaf) {
    return {kernel::fold_scalars<Op>(leaf), leaf.has_any()};
  }

  static Accumulator combine(Accumulator a, Accumulator b) {
    if (both(a.is_there != 0, b.is_there != 0)) return {Op::combine(a.total, b.total), 1};
    return b.is_there != 0 ? b : a;
  }

  static void store(Place place, Accumulator all) { store_total<Op>(place, all.total); }
};

template <class Sum>
using TreeSum = OneByOne<PaddedSum<Sum>>;

template <class UserOperator>
struct UserTree : OneByOne<Flagged<UserOperator>> {
  static constexpr OperatorTraits traits() { return UserOperator::traits(); }
};

template <class T, class Real, bool skips_nan>
using PortableLogSumExp = LogSumExp<T, Real, skips_nan, PortableMath>;

}  // namespace redux::kernel
