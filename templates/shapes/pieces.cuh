// Loads and folds a run of a view that lies in pieces. The vectors of all its pieces are counted
// through, so that threads share them evenly whatever a piece's length, and so are the edges.
#pragma once

#include "templates/shapes/tiles.cuh"
#include "templates/source/view.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
class PieceFolder {
 public:
  using Accumulator = typename Op::Accumulator;

  // This thread is one of `lanes` that share the run of `output`.
  PieceFolder(const ViewArguments& arguments, u64 output, u32 lane, u32 lanes)
      : arguments_(arguments),
        start_(input_of<Op>(arguments) + start_of<Element>(arguments, output)),
        lane_(lane),
        lanes_(i32(lanes)) {}

  // Of this thread's share of a part of the run.
  Accumulator total(u32 part) const {
    const Pieces& pieces = arguments_.pieces;
    const Accumulator body = fold<Batch, Loaded, Tuning::unroll, Tuning::load_hint>(
        pieces.vectors, part, FolderOf<Op, Loaded>{},
        [&](const Spot& spot) { return vector_at(spot); });
    if (pieces.edges.total == 0) return body;
    return Op::combine(body, fold<ScalarBatch, Element, edge_unroll, LoadHint::plain>(
                                 pieces.edges, part, EdgeFolder{},
                                 [&](const Spot& spot) { return edge_at(spot); }));
  }

 private:
  using Element = typename Op::Element;
  using Loaded = Vector<Element, Tuning::vector_bytes>;

  // Its indices do not rise evenly through a batch, so such an operator takes a load at a time.
  static constexpr bool sees_indices = SeesIndices<Op>;
  static constexpr int edge_unroll =
      wants_short_code<Element> && !is_spaced<Element>
          ? 1
          : lesser(2 * Tuning::unroll, sees_indices || wants_short_code<Element> ? 4 : 8);
  using EdgeFolder = If<sees_indices, ScalarFolder<Op>, ScalarFolderOf<Op>>;

  // A vector or an edge.
  struct Spot {
    Cursor<Element> piece;
    u64 within;  // the count of those before it in the piece
    u64 index;   // of the piece's first element

    u32 head() const { return u32(-piece.address()) % Loaded::bytes / width_of<Element>; }
  };

  Spot spot_of(const Cover& cover, u64 turn) const {
    const View& view = arguments_.view;
    const u64 piece = divide(turn, cover.per_piece);
    const auto steps = steps_to(loops_of<Element>(view) + 1, view.reduced - 1, piece);
    return {start_ + steps, turn, u64(view.first_index + steps.place)};
  }

  template <class Unit>
  struct Found {
    Cursor<Unit> at;
    u64 index;  // of its first element
  };

  Found<Loaded> vector_at(const Spot& spot) const {
    return {(spot.piece + spot.head()).template as<Loaded>() + spot.within,
            spot.index + spot.head() + spot.within * Loaded::lanes};
  }

  Found<Element> edge_at(const Spot& spot) const {
    const u64 skipped = spot.within < spot.head() ? 0 : arguments_.pieces.body_length;
    Steps<operands_of<Element>> steps{};
    steps.add(*loops_of<Element>(arguments_.view), spot.within + skipped);
    return {spot.piece + steps, spot.index + steps.place};
  }

  template <class Unit, int count>
  struct Turn {
    Unit units[count];
    u64 indices[count];
    i32 left;
  };

  // The next batch is on its way while one is folded. The addresses of a view take many registers,
  // which leaves too few threads to hide the wait for each other. A map has no registers for that.
  template <template <class, int> class BatchOf, class Unit, int count, LoadHint hint>
  Accumulator fold(const Cover& cover, u32 part, auto folder, auto find) const {
    const u64 end = lesser((part + 1) * cover.per_part, cover.total);
    u64 first = part * cover.per_part + lane_;
    const auto constants = RunConstants<Unit>::at(start_.template as<Unit>(), first < end);
    Turn<Unit, count> next{};
    const auto fetch_next = [&] {
      next.left = left_of(end, first);
      if (next.left == 0) return;
      Cursor<Unit> cursors[count];
#pragma unroll
      for (int i = 0; i < count; ++i) {
        const Found<Unit> found = find(spot_of(cover, first + u32(i * lanes_)));
        cursors[i] = found.at;
        next.indices[i] = found.index;
      }
      load_together<hint>(
          next.units, [&](int i) { return cursors[i]; },
          [&](int i) { return i * lanes_ < next.left; });
      first += count * lanes_;
    };
    const auto add = [&](const Turn<Unit, count>& turn) {
      BatchOf<Unit, count> batch{{}, turn.left, 0, lanes_};
#pragma unroll
      for (int i = 0; i < count; ++i) {
        const Unit unit = constants.fill(turn.units[i]);
        batch.set(i, unit);
        if (sees_indices && batch.has(i))
          folder.add(BatchOf<Unit, 1>{{unit}, 1, turn.indices[i], 1});
      }
      if (!sees_indices) folder.add(batch);
    };
    if constexpr (wants_short_code<Element>) {
#pragma unroll 1
      while (first < end) {  // NOLINT(bugprone-infinite-loop): the fetch moves on
        fetch_next();
        if (all_loads_are_issued(arguments_)) add(next);
      }
    } else {
#pragma unroll 1
      for (fetch_next(); next.left > 0;) {
        const Turn<Unit, count> now = next;
        fetch_next();
        add(now);
      }
    }
    return folder.total();
  }

  const ViewArguments& arguments_;
  Cursor<Element> start_;
  u32 lane_;
  i32 lanes_;
};

}  // namespace redux::kernel
