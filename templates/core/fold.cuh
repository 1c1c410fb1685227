// Stage 2: each thread folds what it loads into one accumulator.
//
// An operator is a struct with these members:
//   Element, Accumulator                 types; the accumulator's size is a multiple of 4
//   identity()                           -> Accumulator
//   fold(accumulator, element, index)    -> Accumulator
//   combine(accumulator, accumulator)    -> Accumulator; associative and commutative
//   result(accumulator)                  -> a number
// and any of these:
//   index(accumulator)                   -> a second result, for argmin and argmax
//   store(place, accumulator)            stores the results, in place of result() and index()
//   fold_vector(vector)                  a faster way to fold all the elements of one load
//   fold_scalars(scalars)                a faster way to fold a ScalarBatch; see vector.cuh
//   folds_in_order                       fold() must see rising indices, starting from identity()
//   reads_indices                        true if the elements' indices matter, even with no index()
//   padding()                            -> an element that sways no result; see shapes/edges.cuh
//   neutral()                            -> what pads a tree, if identity() would sway its bits
//   is_symmetric                         true if combine(a, b) has the very bits of combine(b, a)
//   Folder<Loaded>                       replaces the Folder below
//   ScalarFolder                         replaces the ScalarFolder below
//   Stepper                              replaces StepperOf in shapes/scan.cuh
//   Wide                                 a wider accumulator, for long chains of combine()
//   reduce_warp(accumulator)             a faster way than shuffles and combine()
//   combine_atomically(Wide*, value)     a native atomic, on a cell that starts as zero bytes
#pragma once

#include "templates/core/combine.cuh"

namespace redux::kernel {

template <class Op>
concept SeesIndices = requires(typename Op::Accumulator total) {
  Op::index(total);
}
|| requires { requires Op::reads_indices; };

// Folds a batch of loads at the accumulator's width, and chains the batches.
template <class Op, class Loaded>
class Folder {
 public:
  using Accumulator = typename Op::Accumulator;

  template <class Batch>
  void add(const Batch& batch) {
    Accumulator totals[Batch::count];
#pragma unroll
    for (int i = 0; i < Batch::count; ++i) {
      totals[i] = batch.has(i) ? fold_vector(batch.vectors[i], batch.index(i)) : Op::identity();
    }
    chain_.add(combine_pairwise<Op, Batch::count>(totals));
  }

  Accumulator total() const { return chain_.total(); }

 private:
  static Accumulator fold_vector(const Loaded& vector, u64 first_index) {
    if constexpr (requires { Op::fold_vector(vector); }) {
      return Op::fold_vector(vector);
    } else {
      Accumulator total = Op::identity();
#pragma unroll
      for (int lane = 0; lane < Loaded::lanes; ++lane) {
        total = Op::fold(total, vector[lane], first_index + lane);
      }
      return total;
    }
  }

  Chain<Op> chain_;
};

// A Folder for an operator whose combine() is dear. Its of(for_each) gives the accumulator of all
// the elements that for_each(visit) visits, and is given a whole batch at a time.
template <class Op>
class BatchFolder {
 public:
  template <class Batch>
  void add(const Batch& batch) {
    if (!batch.has(0)) return;
    chain_.add(Op::of([&](auto visit) {
#pragma unroll
      for (int i = 0; i < Batch::count; ++i) {
        if (i > 0 && !batch.has(i)) break;
#pragma unroll
        for (int lane = 0; lane < batch.vectors[i].lanes; ++lane) visit(batch.vectors[i][lane]);
      }
    }));
  }

  typename Op::Accumulator total() const { return chain_.total(); }

 private:
  Chain<Op> chain_;
};

template <class Op, class ScalarBatch>
inline typename Op::Accumulator fold_scalars(const ScalarBatch& scalars) {
  const auto for_each = [&](auto visit) {
#pragma unroll
    for (int i = 0; i < ScalarBatch::count; ++i) {
      if (scalars.has(i)) visit(scalars.elements[i]);
    }
  };
  if constexpr (requires { Op::fold_scalars(scalars); }) {
    return Op::fold_scalars(scalars);
  } else if constexpr (requires { Op::of(for_each); }) {
    return Op::of(for_each);
  } else {
    auto total = Op::identity();
#pragma unroll
    for (int i = 0; i < ScalarBatch::count; ++i) {
      if (scalars.has(i)) total = Op::fold(total, scalars.elements[i], scalars.index(i));
    }
    return total;
  }
}

// Folds one ScalarBatch after another. Their indices rise.
template <class Op>
class ScalarFolder {
 public:
  void add(const auto& scalars) { chain_.add(fold_scalars<Op>(scalars)); }
  typename Op::Accumulator total() const { return chain_.total(); }

 private:
  Chain<Op> chain_;
};

template <class Op, class Loaded>
inline auto make_folder() {
  if constexpr (requires { typename Op::template Folder<Loaded>; }) {
    return typename Op::template Folder<Loaded>{};
  } else {
    return Folder<Op, Loaded>{};
  }
}

template <class Op, class Loaded>
using FolderOf = decltype(make_folder<Op, Loaded>());

template <class Op>
inline auto make_scalar_folder() {
  if constexpr (requires { typename Op::ScalarFolder; }) {
    return typename Op::ScalarFolder{};
  } else {
    return ScalarFolder<Op>{};
  }
}

template <class Op>
using ScalarFolderOf = decltype(make_scalar_folder<Op>());

}  // namespace redux::kernel
