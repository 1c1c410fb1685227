// Strategy `short_rows`: each thread takes `unroll` whole rows at once. Neighbouring threads take
// neighbouring rows, so their loads share cache lines, and their stores fill them.
#pragma once

#include "templates/shapes/tiles.cuh"

namespace redux::kernel {

template <class Op, class Tuning>
class ShortRows {
 public:
  static void run(const TiledArguments& arguments) {
    const Tiling& tiling = arguments.tiling;
    const auto span_of_tile = [&](u64 tile) -> Span {
      const u64 rows = lesser<u64>(tiling.outputs - tile * tile_rows, tile_rows);
      return {tile * tile_rows * tiling.length, rows * tiling.length};
    };
    for_each_tile<Op>(arguments, span_of_tile, [&](u64 tile) {
      const u64 row = tile * tile_rows + thread_index();
      if (tiling.length - 1 >= longest) {
        reduce_in_turn(arguments, row);
      } else if (tiling.is_wide) {
        reduce_at_once<true>(arguments, row);
      } else {
        reduce_at_once<false>(arguments, row);
      }
    });
  }

 private:
  using Element = typename Op::Element;
  using Loaded = Vector<Element, Tuning::vector_bytes>;

  static constexpr u32 tile_rows = Tuning::block_size * Tuning::unroll;
  static constexpr int longest = Tuning::elements_per_thread / Tuning::unroll;
  using Row = Few<Element, longest>;

  static Row load_wide(const Element* from, i32 length) {
    Row row{{}, length, 0, 1};
#pragma unroll
    for (int at = 0; at < longest; at += Loaded::lanes) {
      const auto vector = load_vector_if<Tuning::load_hint>(
          at < length, reinterpret_cast<const Loaded*>(from + at));
#pragma unroll
      for (int lane = 0; lane < Loaded::lanes; ++lane) row.elements[at + lane] = vector[lane];
    }
    return row;
  }

  template <bool is_wide>
  static void reduce_at_once(const TiledArguments& arguments, u64 first_row) {
    const Tiling& tiling = arguments.tiling;
    const Inputs<Op> inputs(arguments);
    const i32 rows_left = left_of(tiling.outputs, first_row);
    ForInputs<Row> rows[Tuning::unroll];
#pragma unroll
    for (int i = 0; i < Tuning::unroll; ++i) {
      const int ahead = i * Tuning::block_size;
      rows[i] = inputs.each([&](const Element* input) {
        const Element* from = input + first_row * tiling.outer_stride + ahead * tiling.outer_stride;
        const i32 length = ahead < rows_left ? i32(tiling.length) : 0;
        Row row = is_wide ? load_wide(from, length) : load_few<longest>(from, length, 0, 1);
        row.left = i32(tiling.length);  // so that the rows share their tests
        return row;
      });
    }
    if (!all_loads_are_issued(arguments)) return;
#pragma unroll
    for (int i = 0; i < Tuning::unroll; ++i) {
      const int ahead = i * Tuning::block_size;
      if (ahead >= rows_left) return;
      store_total<Op>({arguments, first_row + ahead}, inputs.fold(rows[i].first, rows[i].second));
    }
  }

  // For rows that are empty, or longer than the config was made for.
  static void reduce_in_turn(const TiledArguments& arguments, u64 first_row) {
    const Tiling& tiling = arguments.tiling;
    const Inputs<Op> inputs(arguments);
    const u64 end = lesser(first_row + tile_rows, tiling.outputs);
#pragma unroll 1
    for (u64 row = first_row; row < end; row += Tuning::block_size) {
      Chain<Op> chain;
#pragma unroll 1
      for (u64 at = 0; at < tiling.length; at += longest) {
        const auto [few, others] = inputs.each([&](const Element* input) {
          const Element* from = input + row * tiling.outer_stride + at;
          return load_few<longest>(from, left_of(tiling.length, at), at, 1);
        });
        chain.add(inputs.fold(few, others));
      }
      store_total<Op>({arguments, row}, chain.total());
    }
  }
};

}  // namespace redux::kernel
