// A plain sequential fold of the user's own operator, to check candidates against. It shares none
// of the templates' stages. The host includes this for the types.
#pragma once

namespace redux::tuner {

// How the shares' accumulators are put together. With `pairwise`, each share is a tree too.
enum class Grouping { from_left, from_right, swapped, pairwise };

struct SequentialAnswer {
  unsigned long long value;  // the bits of an f64, or of a 64-bit integer
  long long index;
  unsigned long long is_float;
};

struct SequentialInput {
  const void* elements;
  unsigned long long size;
  unsigned long long stride;  // from each piece of the input to the next
  unsigned long long piece;
  const bool* shown;  // null if they all are
};

struct SequentialArguments : SequentialInput {
  unsigned shares;  // that a thread each folds from first to last
  Grouping grouping;
  void* accumulators;
  SequentialAnswer* answer;
};

#ifdef __CUDACC_RTC__

template <class Op>
struct Subtree {
  typename Op::Accumulator total = Op::identity();
  bool is_there = false;

  Subtree then(const Subtree& right) const {
    if (is_there && right.is_there) return {Op::combine(total, right.total), true};
    return is_there ? *this : right;
  }

  // Of fewer than 2^28 leaves.
  static Subtree of(unsigned count, auto leaf) {
    Subtree levels[28];
    for (unsigned i = 0; i < count; ++i) {
      Subtree joined = leaf(i);
      int level = 0;
      for (; (i >> level & 1) != 0; ++level) joined = levels[level].then(joined);
      levels[level] = joined;
    }
    Subtree all;
    for (int level = 0; count >> level != 0; ++level) {
      if ((count >> level & 1) != 0) all = levels[level].then(all);
    }
    return all;
  }
};

// Gives `before` back if the element is hidden.
template <class Op>
Subtree<Op> with_element(Subtree<Op> before, const SequentialInput& input, unsigned long long i) {
  if (i >= input.size || (input.shown && !input.shown[i])) return before;
  const auto* elements = static_cast<const typename Op::Element*>(input.elements);
  return {Op::fold(before.total, elements[i / input.piece * input.stride + i % input.piece], i),
          true};
}

template <class Op>
void fold_share(const SequentialArguments& a) {
  const unsigned long long share = blockIdx.x * blockDim.x + threadIdx.x;
  if (share >= a.shares) return;
  Subtree<Op> own;
  if (a.grouping == Grouping::pairwise) {
    unsigned length = 1;
    while (length * 1ULL * a.shares < a.size) length *= 2;
    own = own.of(length, [&](unsigned i) { return with_element<Op>({}, a, share * length + i); });
  } else {
    for (auto i = a.size * share / a.shares, end = a.size * (share + 1) / a.shares; i < end; ++i)
      own = with_element(own, a, i);
  }
  static_cast<Subtree<Op>*>(a.accumulators)[share] = own;
}

template <class Op>
typename Op::Accumulator total_of_shares(const SequentialArguments& a) {
  const auto* shares = static_cast<const Subtree<Op>*>(a.accumulators);
  if (a.grouping == Grouping::pairwise)
    return Subtree<Op>::of(a.shares, [&](unsigned i) { return shares[i]; }).total;
  const unsigned last = a.shares - 1;
  auto total = shares[a.grouping == Grouping::from_right ? last : 0].total;
  for (unsigned i = 1; i <= last; ++i) {
    total = a.grouping == Grouping::from_left
                ? Op::combine(total, shares[i].total)
                : Op::combine(shares[a.grouping == Grouping::swapped ? i : last - i].total, total);
  }
  return total;
}

template <class Op>
void combine_shares(const SequentialArguments& a) {
  const auto total = total_of_shares<Op>(a);
  constexpr bool is_float = kernel::is_float<typename Op::Result>;
  const auto result = Op::result(total);
  *a.answer = {is_float ? kernel::bit_cast<kernel::u64>(double(result)) : kernel::u64(result),
               Op::index(total), is_float};
}

#endif

}  // namespace redux::tuner
