// The two orders in which one thread combines accumulators.
#pragma once

#include "templates/core/vector.cuh"

namespace redux::kernel {

template <class Op, u32 count>
inline typename Op::Accumulator combine_pairwise(const typename Op::Accumulator* values) {
  return fold_pairwise<count>([&](int i) { return values[i]; },
                              [](auto a, auto b) { return Op::combine(a, b); });
}

// Stands for what lies past a run's end. On the right of combine(), it changes no bit of a result.
template <class Op>
inline typename Op::Accumulator neutral_of() {
  if constexpr (requires { Op::neutral(); }) {
    return Op::neutral();
  } else {
    return Op::identity();
  }
}

template <class Op>
struct WideOf {
  using Type = typename Op::Accumulator;
};
template <class Op>
requires requires { typename Op::Wide; }
struct WideOf<Op> {
  using Type = typename Op::Wide;
};

// Combines any number of accumulators, one after another. The rounding error of a float sum grows
// with the length of such a chain, so the chain is kept in the operator's wide type.
template <class Op>
class Chain {
 public:
  using Accumulator = typename Op::Accumulator;

  void add(Accumulator value) {
    const Wide wide = value;
    total_ = Op::combine(total_, wide);
  }

  Accumulator total() const { return total_; }  // NOLINT(bugprone-narrowing-conversions)

 private:
  using Wide = typename WideOf<Op>::Type;
  Wide total_ = Op::identity();
};

}  // namespace redux::kernel
