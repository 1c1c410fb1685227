// The two ways to fold the elements that stand before and after a run's aligned vectors.
#pragma once

#include "templates/shapes/tiles.cuh"

namespace redux::kernel {

// A run in three parts: a head, a body of aligned vectors, and a tail.
struct SplitRun : Span {
  u64 first_index;  // of its first element, within its row or segment
  u64 head;         // its length
  u64 tail;         // where it starts in the run

  bool has_edges() const { return head > 0 || tail < length; }
};

// For any operator: element by element.
template <class Op>
class PlainEdges {
 public:
  PlainEdges(const TiledArguments& arguments, Cursor<typename Op::Element> input, Group group,
             const SplitRun& run)
      : arguments_(arguments), input_(input), group_(group), run_(run) {}

  typename Op::Accumulator total_with(const auto& folder) const {
    const auto body = folder.total();
    return run_.has_edges() ? Op::combine(body, total()) : body;
  }

 private:
  using Element = typename Op::Element;

  static constexpr int count =
      width_of<Element> < 4 || operands_of<Element> > 1 || is_spaced<Element>
          ? 4
          : 16 / width_of<Element> - 1;

  auto load(u64 at, u64 end) const {
    return load_scalars<count>(input_ + run_.start + at, left_of(end, at), run_.first_index + at,
                               i32(group_.lanes()));
  }

  typename Op::Accumulator total() const {
    const auto fold = [&](const auto& loaded) {
      return loaded.left > 0 ? fold_scalars<Op>(loaded) : Op::identity();
    };
    Chain<Op> chain;
    const u64 longer = greater(run_.head, run_.length - run_.tail);
#pragma unroll 1
    for (u64 at = group_.lane(); at < longer; at += group_.lanes() * count) {
      const auto of_head = load(at, run_.head);
      const auto of_tail = load(run_.tail + at, run_.length);
      if (all_loads_are_issued(arguments_)) chain.add(Op::combine(fold(of_head), fold(of_tail)));
    }
    return chain.total();
  }

  const TiledArguments& arguments_;
  Cursor<Element> input_;
  Group group_;
  const SplitRun& run_;
};

// For an operator with a padding(): each edge becomes one more vector, filled up with that element.
// To load them before the body would hold too many registers.
template <class Op, class Tuning>
class PaddedEdges {
 public:
  PaddedEdges(const TiledArguments& arguments, Cursor<typename Op::Element> input, Group group,
              const SplitRun& run)
      : arguments_(arguments), input_(input.at[0]), group_(group), run_(run) {}

  typename Op::Accumulator total_with(auto& folder) const {
    if (run_.has_edges()) add_to(folder);
    return folder.total();
  }

 private:
  using Element = typename Op::Element;
  using Loaded = Vector<Element, 16>;

  static constexpr i32 lanes = Loaded::lanes;
  static constexpr int words = Loaded::words;

  // Elements of the run that lie in one aligned vector.
  struct Piece {
    Loaded vector;
    u64 at;
    i32 count;
  };

  // The first threads take the head, a vector each, and the last thread takes the tail.
  void add_to(auto& folder) const {
    Piece head{};
    Piece tail{};
    if (const i32 end = i32(run_.head) - i32(group_.lane()) * lanes; end > 0) {
      head = load(greater(end - lanes, 0), lesser(end, lanes));
    }
    if (group_.lane() == group_.lanes() - 1 && run_.tail < run_.length) {
      tail = load(run_.tail, i32(run_.length - run_.tail));
    }
    if (head.count > 0) {
      const u32 skipped = has_neighbours() ? bytes_into_vector(head.at) : 0;
      folder.add(batch_of(head, moved_down(head.vector, skipped)));
    }
    if (tail.count > 0) folder.add(batch_of(tail, tail.vector));
  }

  // Whether the input goes on for a vector either side of the run, with no pitch between.
  bool has_neighbours() const {
    const Tiling& tiling = arguments_.tiling;
    const u64 dense_rows = tiling.outer_stride == tiling.length ? tiling.outputs : 0;
    const u64 end = tiling.offsets.bytes > 0 ? tiling.length : dense_rows * tiling.length;
    return run_.start >= lanes && run_.end() + lanes <= end;
  }

  u32 bytes_into_vector(u64 at) const {
    return reinterpret_cast<u64>(input_ + run_.start + at) % Loaded::bytes;
  }

  // With its neighbours in one load, if the input has them.
  Piece load(u64 at, i32 count) const {
    const Element* from = input_ + run_.start + at;
    if (!has_neighbours()) {
      return {bit_cast<Loaded>(load_scalars<lanes>(Cursor<Element>{{from}}, count, 0, 1).elements),
              at, count};
    }
    from -= bytes_into_vector(at) / width_of<Element>;
    return {load_vector_if<Tuning::load_hint>(true, reinterpret_cast<const Loaded*>(from)), at,
            count};
  }

  // The last lanes are left with anything.
  static Loaded moved_down(Loaded vector, u32 bytes) {
#pragma unroll
    for (int step = words / 2; step > 0; step /= 2) {
#pragma unroll
      for (int i = 0; i + step < words; ++i) {
        vector.word[i] = bytes & 4 * step ? vector.word[i + step] : vector.word[i];
      }
    }
#pragma unroll
    for (int i = 0; i < words; ++i) {
      const u64 pair = u64{vector.word[lesser(i + 1, words - 1)]} << 32 | vector.word[i];
      vector.word[i] = u32(pair >> bytes % 4 * 8);
    }
    return vector;
  }

  // The padding follows the piece's elements, so it never wins a tie.
  Batch<Loaded, 1> batch_of(const Piece& piece, Loaded vector) const {
    const u32 padding = Lanes<Element>::ones * bit_cast<Bits<Element>>(Op::padding());
#pragma unroll
    for (int i = 0; i < words; ++i) {
      const i32 kept_bits = lesser(greater(piece.count * Lanes<Element>::width - 32 * i, 0), 32);
      const auto absent = u32(~u64{0} << kept_bits);
      vector.word[i] = (vector.word[i] & ~absent) | (padding & absent);
    }
    return {{vector}, 1, run_.first_index + piece.at, 1};
  }

  const TiledArguments& arguments_;
  const Element* input_;
  Group group_;
  const SplitRun& run_;
};

// Padding pays where an edge has many elements, and each is dear to fold. It slows a sum.
template <class Op, class Element = typename Op::Element>
concept GainsByPadding = sizeof(Element) < 4 && is_same<decltype(Op::padding()), Element>;

template <class Op, class Tuning>
using EdgesOf = If<GainsByPadding<Op>, PaddedEdges<Op, Tuning>, PlainEdges<Op>>;

}  // namespace redux::kernel
