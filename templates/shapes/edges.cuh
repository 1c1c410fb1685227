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

// For any operator: element by element, after the body.
template <class Op>
class PlainEdges {
 public:
  PlainEdges(const TiledArguments& arguments, Group group, const SplitRun& run)
      : arguments_(arguments), inputs_(arguments), group_(group), run_(run) {}

  typename Op::Accumulator total_with(const auto& folder) const {
    const auto body = folder.total();
    return run_.has_edges() ? Op::combine(body, total()) : body;
  }

 private:
  using Element = typename Op::Element;

  static constexpr int count =
      sizeof(Element) < 4 || takes_pairs<Op> ? 4 : 16 / sizeof(Element) - 1;

  auto load(u64 at, u64 end) const {
    return inputs_.each([&](const Element* input) {
      return load_few<count>(input + run_.start + at, left_of(end, at), run_.first_index + at,
                             i32(group_.lanes()));
    });
  }

  typename Op::Accumulator total() const {
    const auto fold = [&](const auto& loaded) {
      return loaded.first.left > 0 ? inputs_.fold(loaded.first, loaded.second) : Op::identity();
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
  Inputs<Op> inputs_;
  Group group_;
  const SplitRun& run_;
};

// For an operator with a padding(): each edge becomes one more vector, filled up with that element.
// They are loaded before the body, and so cost no trip to memory of their own.
template <class Op, class Tuning>
class PaddedEdges {
 public:
  // A head that is longer than a vector needs as many threads as it has vectors.
  PaddedEdges(const TiledArguments& arguments, Group group, const SplitRun& run)
      : run_(run),
        input_(Inputs<Op>(arguments).first),
        has_neighbours_(run.start >= lanes && run.end() + lanes <= dense_length(arguments.tiling)) {
    if (const i32 end = i32(run.head) - i32(group.lane()) * lanes; end > 0) {
      head_ = load(greater(end - lanes, 0), lesser(end, lanes));
    }
    if (group.lane() == group.lanes() - 1 && run.tail < run.length) {
      tail_ = load(run.tail, i32(run.length - run.tail));
    }
  }

  typename Op::Accumulator total_with(auto& folder) const {
    if (head_.count > 0) {
      const u32 skipped = has_neighbours_ ? address_of(head_.at) % Loaded::bytes : 0;
      folder.add(batch_of(head_, moved_down(head_.vector, skipped)));
    }
    if (tail_.count > 0) folder.add(batch_of(tail_, tail_.vector));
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

  // How many elements from the input's start are all its own, with no pitch between them.
  static u64 dense_length(const Tiling& tiling) {
    if (tiling.offsets.bytes > 0) return tiling.length;
    return tiling.outer_stride == tiling.length ? tiling.outputs * tiling.length : 0;
  }

  u64 address_of(u64 at) const { return reinterpret_cast<u64>(input_ + run_.start + at); }

  // With its neighbours in one load, if the input has them.
  Piece load(u64 at, i32 count) const {
    const Element* from = input_ + run_.start + at;
    if (!has_neighbours_) {
      return {bit_cast<Loaded>(load_few<lanes>(from, count, 0, 1).elements), at, count};
    }
    from -= address_of(at) % Loaded::bytes / sizeof(Element);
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

  const SplitRun& run_;
  const Element* input_;
  bool has_neighbours_;
  Piece head_{};
  Piece tail_{};
};

// Padding pays where an edge has many elements, and each is dear to fold. It slows a sum.
template <class Op, class Element = typename Op::Element>
concept GainsByPadding = sizeof(Element) < 4 && is_same<decltype(Op::padding()), Element>;

template <class Op, class Tuning>
using EdgesOf = If<GainsByPadding<Op>, PaddedEdges<Op, Tuning>, PlainEdges<Op>>;

}  // namespace redux::kernel
