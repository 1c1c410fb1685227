// Strategy `columns`, for any axis but the last. A block's threads stand in lines across a tile of
// columns, and the lines take turns down the tile. Each thread keeps a total for each of a few
// columns: neighbours where one wide load brings them all, and otherwise columns that lie a line
// apart, so that loads of single elements, and the stores, fall side by side.
#pragma once

#include "templates/shapes/lanes.cuh"
#include "templates/shapes/parts.cuh"

namespace redux::kernel {

template <class Op, class Tuning, class Arguments = TiledArguments>
struct Columns : Parts<Op, Tuning> {
  static void run(const Arguments& arguments) {
    if (Columns::has_collected(arguments)) return;
    if constexpr (!wants_short_code<Element>) prefetch_opening<Op>(arguments);
    for_each_tile<Op>(
        arguments, [](u64) { return Span{}; },
        [&](u64 tile) {
          if constexpr (Tuning::column_loads == ColumnLoads::narrow) {
            Tile<false, Tuning::unroll>(arguments, tile).reduce();
          } else if (arguments.tiling.is_simple) {
            Tile<true, Tuning::unroll>(arguments, tile).reduce();
          } else if constexpr (wants_short_code<Element>) {
#pragma unroll 1
            for (int slice = 0; slice < lanes; ++slice) {
              Tile<false, Tuning::unroll, 1>(arguments, tile, slice).reduce();
            }
          } else {
            // Any deeper, and this would cost the wide loads their registers.
            Tile<false, (Tuning::unroll + 3) / 4>(arguments, tile).reduce();
          }
        });
  }

 private:
  using Element = typename Op::Element;
  using Accumulator = typename Op::Accumulator;
  using Loaded = Vector<Element, Tuning::vector_bytes>;

  static constexpr int lanes = Loaded::lanes;

  // A thread has `width` columns. With fewer than a vector's lanes, this is one slice of a tile.
  template <bool is_wide, int unroll, int width = lanes>
  class Tile {
   public:
    Tile(const Arguments& arguments, u64 tile, int slice = 0)
        : arguments_(arguments), tiling_(arguments.tiling), line_{tiling_.lane_bits} {
      // Tiles that run at the same time lie side by side.
      const bool is_whole = tiling_.parts == 1;
      const u32 across = is_whole ? 1 : u32(tiling_.tiles) / tiling_.parts;
      part_ = is_whole ? 0 : u32(tile) / across;
      first_ = ((is_whole ? tile : u32(tile) % across) * lanes + slice) << line_.bits;
      columns_ = left_of(tiling_.outputs, first_);
    }

    void reduce() const {
      const auto totals = fold();
      // That stores in a loop, where this has a copy of the stores for each column.
      if (lines() > 1 || wants_short_code<Element>) return combine_lines(totals);
#pragma unroll
      for (int c = 0; c < width; ++c) put(column(c), totals.at[c]);
    }

   private:
    template <class T>
    struct EachColumn {
      T at[width];
    };

    using Column = ScalarBatch<Element, unroll>;
    using Start = decltype(start_of<Element>(Arguments{}, 0));
    using Constants = RunConstants<If<is_wide, Loaded, Element>>;

    i32 lines() const { return Tuning::block_size >> line_.bits; }

    // Within the tile.
    i32 column(int c) const {
      return i32(is_wide ? line_.lane() * width + c : line_.lane() + (c << line_.bits));
    }

    void put(i32 at, Accumulator total) const {
      if (at < columns_) Columns::put(arguments_, first_ + at, part_, total);
    }

    EachColumn<Column> load(const EachColumn<Start>& starts, const EachColumn<Constants>& constants,
                            Column blank) const {
      EachColumn<Column> columns;
#pragma unroll
      for (Column& scalars : columns.at) scalars = blank;
      Cursor<Element> rows[unroll];
      go_down(arguments_, input_of<Op>(arguments_), blank.first_index, lines(), rows);
      Loaded vectors[unroll];
      if constexpr (is_wide) {
        load_together<Tuning::load_hint>(
            vectors, [&](int i) { return (rows[i] + starts.at[0]).template as<Loaded>(); },
            [&](int i) { return blank.has(i); });
      }
#pragma unroll
      for (int i = 0; i < unroll; ++i) {
        if constexpr (is_wide) {
          const Loaded vector = constants.at[0].fill(vectors[i]);
#pragma unroll
          for (int c = 0; c < width; ++c) columns.at[c].elements[i] = vector[c];
        } else {
#pragma unroll
          for (int c = 0; c < width; ++c) {
            columns.at[c].elements[i] =
                constants.at[c].fill((rows[i] + starts.at[c]).load_if(blank.has(i)));
          }
        }
      }
      return columns;
    }

    EachColumn<Accumulator> fold() const {
      const Span part = Columns::span_of(tiling_, part_);
      const u64 end = column(0) < columns_ ? part.start + part.length : 0;
      // A column past the last reads the thread's first again, which is cheaper than a test.
      EachColumn<Start> starts;
      EachColumn<Constants> constants;
#pragma unroll
      for (int c = 0; c < width; ++c) {
        if (is_wide && c > 0) break;
        starts.at[c] = c == 0 || column(c) < columns_
                           ? start_of<Element>(arguments_, first_ + column(c))
                           : starts.at[0];
        const auto start = input_of<Op>(arguments_) + starts.at[c];
        constants.at[c] = Constants::at(start.template as<If<is_wide, Loaded, Element>>(), end > 0);
      }
      ScalarFolderOf<Op> folders[width];
      const auto add = [&](Column blank) {
        const EachColumn<Column> columns = load(starts, constants, blank);
        if (!all_loads_are_issued(arguments_)) return;
#pragma unroll
        for (int c = 0; c < width; ++c) folders[c].add(columns.at[c]);
      };
      u64 row = part.start + line_.index();
      if constexpr (wants_short_code<Element>) {
#pragma unroll 1
        for (; row < end; row += lines() * unroll) add({{}, left_of(end, row), row, lines()});
      } else {
#pragma unroll 1
        for (; row + lines() * (unroll - 1) < end; row += lines() * unroll) {
          add({{}, lines() * unroll, row, lines(), /*is_full=*/true});
        }
        if (row < end) add({{}, i32(end - row), row, lines()});
      }
      EachColumn<Accumulator> totals;
#pragma unroll
      for (int c = 0; c < width; ++c) totals.at[c] = folders[c].total();
      return totals;
    }

    // A column at a time, since shared memory has no room for them all.
    void combine_lines(EachColumn<Accumulator> totals) const
        requires(!fit_in_shared<Accumulator, lanes * Tuning::block_size>) {
#pragma unroll 1
      for (int c = 0; c < width; ++c) {
        const Accumulator total = reduce_lanes<Op, Tuning::block_size>(
            totals.at[c], (Tuning::block_size - 1) & ~(line_.lanes() - 1));
        if (line_.index() == 0) put(column(c), total);
      }
    }

    // First the lines within each warp, and then those that are left, through shared memory.
    void combine_lines(EachColumn<Accumulator> totals) const {
#pragma unroll 1
      for (u32 mask = warp_size / 2; mask >= line_.lanes(); mask /= 2) {
#pragma unroll
        for (Accumulator& total : totals.at) {
          total = Op::combine(total, shuffle_value_xor(total, int(mask)));
        }
      }
      auto& shared = block_shared<SharedArray<Accumulator, Tuning::block_size * lanes>>().at;
      const Group layer{greater<u32>(line_.bits, 5)};
      const auto tile_width = i32(width << line_.bits);
      sync_block();  // the tile before may still be read
      if (layer.lane() < line_.lanes()) {
#pragma unroll
        for (int c = 0; c < width; ++c)
          shared[layer.index() * tile_width + column(c)] = totals.at[c];
      }
      sync_block();
      const i32 end = (Tuning::block_size >> layer.bits) * tile_width;
#pragma unroll 1
      for (auto at = i32(thread_index()); at < tile_width; at += Tuning::block_size) {
        Chain<Op> chain;
#pragma unroll 2
        for (i32 i = at; i < end; i += tile_width) chain.add(shared[i]);
        put(at, chain.total());
      }
    }

    const Arguments& arguments_;
    const Tiling& tiling_;
    Group line_;
    u32 part_;
    u64 first_;    // the tile's first output
    i32 columns_;  // from there on
  };
};

}  // namespace redux::kernel
