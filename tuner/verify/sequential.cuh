// A plain sequential fold of the user's own operator, to check candidates against. It shares none
// of the templates' stages. The host includes this for the types.
#pragma once

namespace redux::tuner {

// How the shares' accumulators are put together.
enum class Grouping { from_left, from_right, swapped };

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
void fold_share(const SequentialArguments& a) {
  const unsigned long long share = blockIdx.x * blockDim.x + threadIdx.x;
  if (share >= a.shares) return;
  const auto* input = static_cast<const typename Op::Element*>(a.elements);
  typename Op::Accumulator total = Op::identity();
  for (auto i = a.size * share / a.shares, end = a.size * (share + 1) / a.shares; i < end; ++i) {
    if (a.shown && !a.shown[i]) continue;
    total = Op::fold(total, input[i / a.piece * a.stride + i % a.piece], i);
  }
  static_cast<typename Op::Accumulator*>(a.accumulators)[share] = total;
}

template <class Op>
void combine_shares(const SequentialArguments& a) {
  const auto* shares = static_cast<const typename Op::Accumulator*>(a.accumulators);
  const unsigned last = a.shares - 1;
  auto total = shares[a.grouping == Grouping::from_right ? last : 0];
  for (unsigned i = 1; i <= last; ++i) {
    total = a.grouping == Grouping::from_left
                ? Op::combine(total, shares[i])
                : Op::combine(shares[a.grouping == Grouping::swapped ? i : last - i], total);
  }
  constexpr bool is_float = kernel::is_float<typename Op::Result>;
  const auto result = Op::result(total);
  *a.answer = {is_float ? kernel::bit_cast<kernel::u64>(double(result)) : kernel::u64(result),
               Op::index(total), is_float};
}

#endif

}  // namespace redux::tuner
