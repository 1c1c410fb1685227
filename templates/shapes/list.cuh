// Strategies `list` and `each`, for a list of arrays. The arrays are shared among the blocks as
// segments are, and the whole block folds each of its pieces in turn.
#pragma once

#include "templates/shapes/cross_block.cuh"
#include "templates/shapes/offsets.cuh"
#include "templates/shapes/run.cuh"
#include "templates/source/list.cuh"

namespace redux::kernel {

// What a block has of one array.
template <class Op, class Tuning>
struct ListPiece {
  using Element = typename Op::Element;

  static Group block() { return {bit_width(Tuning::block_size - 1)}; }

  // Calls visit(piece) for each of this block's, and gives the array that it took up, or -1.
  static i64 for_each(const TiledArguments& arguments, auto visit) {
    expect_second_pass(arguments);
    await_previous_kernel();
    const SegmentList list(arguments.tiling, 1);
    const auto& [from, to] = list.cuts_around(block_index(), arguments.blocks);
#pragma unroll 1
    for (i64 array = from.segment + (from.is_inside() ? 0 : 1); array <= to.segment; ++array) {
      const Span whole = list[array];
      const u64 start = array == from.segment ? from.position : whole.start;
      const u64 end = array == to.segment && to.is_inside() ? to.position : whole.end();
      visit(ListPiece{arguments, u64(array), whole, {start - whole.start, end - start}});
    }
    return from.is_inside() ? from.segment : -1;
  }

  // Of this thread's share. The array's first element has the index `origin`.
  typename Op::Accumulator total(u64 origin) const {
    const ListedArray<Element> elements(arguments.tiling, array);
    if (elements.is_dense()) {
      return RunFolder<Op, Tuning, PlainEdges<Op>>(arguments, elements.start(), block(), span,
                                                   origin + span.start)
          .total();
    }
    constexpr int count = operands_of<Element> == 1 ? 8 : 2;
    ScalarFolderOf<Op> folder;
#pragma unroll 1
    for (u64 at = span.start + thread_index(); at < span.end(); at += count * Tuning::block_size) {
      ScalarBatch<Element, count> batch{
          {}, left_of(span.end(), at), origin + at, Tuning::block_size};
      elements.load(batch, at);
      folder.add(batch);
    }
    return folder.total();
  }

  const TiledArguments& arguments;
  u64 array;
  Span whole;  // the array, among the joined ones
  Span span;   // within the array
};

template <class Op, class Tuning>
struct JoinedList : Parts<Op, Tuning> {
  static void run(const TiledArguments& arguments) {
    using Piece = ListPiece<Op, Tuning>;
    Chain<Op> chain;
    Piece::for_each(arguments,
                    [&](const Piece& piece) { chain.add(piece.total(piece.whole.start)); });
    const auto total = reduce_groups<Op, Tuning::block_size>(chain.total(), Piece::block().bits);
    auto* partials = static_cast<typename Op::Accumulator*>(arguments.partials);
    if (thread_index() == 0) partials[block_index()] = total;
  }
};

template <class Op, class Tuning>
struct EachOfList {
  static void run(const TiledArguments& arguments) {
    using Piece = ListPiece<Op, Tuning>;
    auto& ends = CrossBlock<Op, Tuning::block_size>(arguments).own();
    const i64 continued = Piece::for_each(arguments, [&](const Piece& piece) {
      const auto total = reduce_groups<Op, Tuning::block_size>(piece.total(0), Piece::block().bits);
      if (thread_index() != 0) return;
      if (piece.span.length == piece.whole.length)
        return store_total<Op>({arguments, piece.array}, total);
      (piece.span.start > 0 ? ends.head : ends.tail) = total;
    });
    if (thread_index() == 0) ends.continued = continued;
  }

  static void second_pass(const TiledArguments& arguments) {
    CrossBlock<Op, Tuning::block_size>(arguments).second_pass();
  }
};

}  // namespace redux::kernel
