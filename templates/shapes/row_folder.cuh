// Folds some rows of a tile of columns. The threads of a line stand side by side across the tile,
// and each keeps a total for `width` neighbouring columns.
#pragma once

#include "templates/shapes/lanes.cuh"
#include "templates/shapes/tiles.cuh"
#include "templates/source/view.cuh"

namespace redux::kernel {

template <class Op, class Tuning, int width>
class RowFolder {
 public:
  // The operator, for each of a thread's columns.
  struct Each {
    struct Accumulator {
      typename Op::Accumulator at[width];
    };

    static Accumulator combine(Accumulator a, const Accumulator& b) {
#pragma unroll
      for (int c = 0; c < width; ++c) a.at[c] = Op::combine(a.at[c], b.at[c]);
      return a;
    }
  };
  using Totals = typename Each::Accumulator;

  RowFolder(const ViewArguments& arguments, u64 first_of_tile)
      : arguments_(arguments),
        column_(first_of_tile + Group{arguments.tiling.lane_bits}.lane() * width),
        start_(start_of<Element>(arguments, column_)) {}

  u64 column() const { return column_; }

  // Whether this thread is one of those that reduce() gives totals to.
  bool gets_totals(Group group) const {
    return has_columns() && group.lane() >> arguments_.tiling.lane_bits == 0;
  }

  // The lines of a group take turns at the rows. The whole warp must call it, and for a group that
  // is larger, the whole block.
  Totals reduce(Group group, Span rows, u64 first_index) const {
    const u32 lane_bits = arguments_.tiling.lane_bits;
    const u64 line = group.lane() >> lane_bits;
    const Totals own = fold(rows.start + line, has_columns() ? rows.end() : 0, first_index + line,
                            i32(group.lanes() >> lane_bits));
    return reduce_lanes<Each, Tuning::block_size>(own, group.lanes() - (1 << lane_bits));
  }

  void store(u64 segment, const Totals& totals) const {
    const u64 first = segment * arguments_.tiling.inner + start_.place;
    const i64 stride = loops_of<Element>(arguments_.view)[1].place_stride;
    if constexpr (width > 1 && GivesOneNumber<Op>) {
      if (stride == 1 && reinterpret_cast<u64>(arguments_.value) % 16 == 0)
        return store_side_by_side<Op>({arguments_, first}, totals.at);
    }
    scatter_totals<Op>(
        arguments_, [&](int c) { return first + c * stride; }, totals.at, [](int) { return true; });
  }

 private:
  using Element = typename Op::Element;
  using Loaded = If<width == 1, Element, Vector<Element, Tuning::vector_bytes>>;

  static constexpr int unroll = Tuning::unroll;

  bool has_columns() const { return column_ < arguments_.tiling.inner; }

  Steps<operands_of<Element>> down(u64 rows) const {
    Steps<operands_of<Element>> steps{};
    steps.add(*loops_of<Element>(arguments_.view), rows);
    return steps;
  }

  static Element element_in(const Loaded& loaded, [[maybe_unused]] int c) {
    if constexpr (width == 1) {
      return loaded;
    } else {
      return loaded[c];
    }
  }

  Totals fold(u64 row, u64 end, u64 index, i32 lines) const {
    Cursor<Element> from = input_of<Op>(arguments_) + start_ + down(row);
    const auto step = down(lines);
    const auto constants = RunConstants<Loaded>::at(from.template as<Loaded>(), row < end);
    ScalarFolderOf<Op> folders[width];
#pragma unroll 1
    for (; row < end; row += lines * unroll, index += lines * unroll) {
      ScalarBatch<Element, unroll> column{{}, left_of(end, row), index, lines};
      Cursor<Loaded> rows[unroll];
#pragma unroll
      for (int i = 0; i < unroll; ++i, from = from + step) rows[i] = from.template as<Loaded>();
      Loaded loaded[unroll];
      load_together<Tuning::load_hint>(
          loaded, [&](int i) { return rows[i]; }, [&](int i) { return column.has(i); });
      if (!all_loads_are_issued(arguments_)) continue;
#pragma unroll
      for (int c = 0; c < width; ++c) {
#pragma unroll
        for (int i = 0; i < unroll; ++i) column.set(i, element_in(constants.fill(loaded[i]), c));
        folders[c].add(column);
      }
    }
    Totals totals;
#pragma unroll
    for (int c = 0; c < width; ++c) totals.at[c] = folders[c].total();
    return totals;
  }

  const ViewArguments& arguments_;
  u64 column_;  // this thread's first
  Steps<operands_of<Element>> start_;
};

}  // namespace redux::kernel
