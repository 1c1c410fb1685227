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
//   fold_pair(vector, vector)            in place of fold(), for two inputs; see pair.cuh
//   fold_vector(vector)                  a faster way to fold all the elements of one load
//   fold_scalars(scalars)                        a faster way to fold a ScalarBatch; see vector.cuh
//   folds_in_order                       fold() must see rising indices, starting from identity()
//   padding()                            -> an element that sways no result; see shapes/edges.cuh
//   Folder<Loaded>                       replaces the Folder below
//   ScalarFolder                            replaces the ScalarFolder below
//   Stepper                              replaces StepperOf in shapes/scan.cuh
//   Wide                                 a wider accumulator, for long chains of combine()
//   reduce_warp(accumulator)             a faster way than shuffles and combine()
//   combine_atomically(Wide*, value)     a native atomic, on a cell that starts as zero bytes
#pragma once

#include "templates/core/combine.cuh"
#include "templates/source/pair.cuh"
#include "templates/source/sweep.cuh"

namespace redux::kernel {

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

// Waits for the kernel before, then loads and folds this thread's share of the input.
template <class Op, class Tuning>
inline typename Op::Accumulator fold_input(const Arguments& arguments) {
  using Element = typename Op::Element;
  using Loaded = typename Loader<Element, Tuning>::Loaded;
  Loader<Element, Tuning> input(arguments);
  input.prefetch();
  await_previous_kernel();

  // Loaded first and folded last, so that it costs no trip to memory of its own.
  const Element edge = input.edge() ? load_element(input.edge()) : Element{};
  if constexpr (takes_pairs<Op>) {
    const auto* others = static_cast<const Element*>(arguments.second_input);
    PairFolder<Op, Loaded, Tuning::load_hint> folder(
        others, reinterpret_cast<u64>(others + arguments.sweep.head) % Loaded::bytes);
    const Element other = input.edge() ? load_element(others + input.edge_index()) : Element{};
    input.feed(folder);
    return Op::combine(folder.total(),
                       Op::fold_pair(Lanes<Element>::alone(edge), Lanes<Element>::alone(other)));
  } else {
    FolderOf<Op, Loaded> folder;
    input.feed(folder);
    const auto total = folder.total();
    if (!input.edge()) return total;
    if constexpr (requires { Op::folds_in_order; }) {
      return Op::combine(total, Op::fold(Op::identity(), edge, input.edge_index()));
    } else {
      return Op::fold(total, edge, input.edge_index());
    }
  }
}

}  // namespace redux::kernel
