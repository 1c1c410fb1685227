// A shape: how a problem's input falls into runs, each of which gives one output.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/src/problem/named.hpp"
#include "templates/core/arguments.cuh"

namespace redux::core {

// Far beyond any memory, and far below where a count of bytes overflows.
inline constexpr std::uint64_t max_size = std::uint64_t{1} << 52;

// Each has kernels of its own. `columns` is any axis whose elements are not neighbours. The layouts
// of views serve what the plain ones cannot: see view.hpp.
enum class Layout {
  flat,
  rows,
  columns,
  segments,
  view_rows,
  view_columns,
  view_segments,
  row_segments,
  keys,
  list,
  each
};

// What tells where the runs start, if they differ in length.
enum class Cuts { none, offsets, keys, arrays };

struct LayoutInfo {
  Layout id;
  std::string_view name;
  std::string_view kernel_arguments;  // a struct of templates/core/arguments.cuh
  std::size_t arguments_bytes;
  std::string_view runs;  // a struct of templates/source/runs.cuh
  Layout plain;           // what it is with no strides
  Cuts cuts = Cuts::none;

  bool has_loops() const { return kernel_arguments == "ViewArguments"; }
};

inline constexpr auto layouts = [] {
  using enum Layout;
#define REDUX_ARGUMENTS(type) #type, sizeof(kernel::type)
  return std::to_array<LayoutInfo>({
      {flat, "flat", REDUX_ARGUMENTS(Arguments), "FlatRuns", flat},
      {rows, "rows", REDUX_ARGUMENTS(TiledArguments), "RowRuns", rows},
      {columns, "columns", REDUX_ARGUMENTS(TiledArguments), "ColumnRuns", columns},
      {segments, "segments", REDUX_ARGUMENTS(TiledArguments), "SegmentRuns", segments,
       Cuts::offsets},
      {view_rows, "view_rows", REDUX_ARGUMENTS(ViewArguments), "ViewRowRuns", rows},
      {view_columns, "view_columns", REDUX_ARGUMENTS(ViewArguments), "ViewColumnRuns", columns},
      {view_segments, "view_segments", REDUX_ARGUMENTS(TiledArguments), "SpacedSegmentRuns",
       segments, Cuts::offsets},
      {row_segments, "row_segments", REDUX_ARGUMENTS(ViewArguments), "RowSegmentRuns", row_segments,
       Cuts::offsets},
      {keys, "keys", REDUX_ARGUMENTS(KeyArguments), "KeyRuns", keys, Cuts::keys},
      {list, "list", REDUX_ARGUMENTS(TiledArguments), "JoinedRuns", list, Cuts::arrays},
      {each, "each", REDUX_ARGUMENTS(TiledArguments), "ArrayRuns", each, Cuts::arrays},
  });
#undef REDUX_ARGUMENTS
}();

// How the lengths of segments vary while they are tuned. A call does not tell, and takes the first.
enum class Lengths { uniform, equal, power_law, one_huge };

inline constexpr auto length_kinds =
    std::to_array<Named<Lengths>>({{Lengths::uniform, "uniform"},
                                   {Lengths::equal, "equal"},
                                   {Lengths::power_law, "power_law"},
                                   {Lengths::one_huge, "one_huge"}});

inline const LayoutInfo& info(Layout layout) { return layouts[std::size_t(layout)]; }
inline const Named<Lengths>& info(Lengths kind) { return row_of(length_kinds, kind, "lengths"); }

struct Shape {
  constexpr Shape(std::uint64_t size = 0) : length(size) {}
  constexpr Shape(Layout kind, std::uint64_t outer_count, std::uint64_t axis_length,
                  std::uint64_t inner_count = 1, Lengths variation = {},
                  std::uint64_t piece_length = 0, bool spaced = false)
      : layout(kind),
        length(axis_length),
        inner(inner_count),
        outer(outer_count),
        lengths(variation),
        piece(piece_length),
        is_spaced(spaced) {}

  Layout layout = Layout::flat;
  std::uint64_t length = 0;  // of each run; if it is ragged, of all together
  std::uint64_t inner = 1;
  std::uint64_t outer = 1;  // if it is ragged, its segments, its arrays, or the most runs of keys
  Lengths lengths{};
  // Of view_rows: a run lies in pieces of this length, and those of `inner` runs lie side by side.
  std::uint64_t piece = 0;
  bool is_spaced = false;  // of a view that no vector can be loaded from

  auto operator<=>(const Shape&) const = default;

  bool is_ragged() const { return info(layout).cuts != Cuts::none; }
  bool has_offsets() const { return info(layout).cuts == Cuts::offsets; }
  bool has_keys() const { return info(layout).cuts == Cuts::keys; }
  bool is_list() const { return info(layout).cuts == Cuts::arrays; }
  bool is_across() const {
    return info(layout).plain == Layout::columns || layout == Layout::row_segments;
  }
  std::uint64_t outputs() const { return layout == Layout::list ? 1 : outer * inner; }
  std::uint64_t size() const { return (is_ragged() ? 1 : outer) * inner * length; }
  // If the runs differ in length, their mean.
  std::uint64_t run_length() const { return is_ragged() && outer > 0 ? length / outer : length; }
  std::uint64_t contiguous_length() const { return piece > 0 ? piece : length; }
  // With no elements or no outputs, there is nothing to tune.
  bool is_empty() const { return length == 0 || outputs() == 0; }
};

// Along the middle axis of (outer, length, inner).
inline Shape axis_shape(std::uint64_t outer, std::uint64_t length, std::uint64_t inner) {
  return {inner == 1 ? Layout::rows : Layout::columns, outer, length, inner};
}

// Along axes 1 and 3 of (outer, pieces, inner, piece).
Shape pieces_shape(std::uint64_t outer, std::uint64_t pieces, std::uint64_t inner,
                   std::uint64_t piece);

// Runs of about this length and count, in any layout.
Shape typical_shape(Layout layout, std::uint64_t runs, std::uint64_t length);

// The product, or more than max_size where it would overflow.
std::uint64_t product(std::uint64_t a, std::uint64_t b);

// Whether a GPU could ever hold it. check_shape() refuses any other.
bool is_possible(const Shape& shape);
void check_shape(const Shape& shape);

// "1e6" or "2.5e6" for a round size, else its digits.
std::string size_label(std::uint64_t size);

// A flat shape's size_label(), "rows 4096x1024", "columns 4096x1024", "columns 8x128x768",
// "segments 1000:1000000:equal", "row_segments 1000:1000000x64:equal" or "view_rows 1x32x256x3136".
// Files store these.
std::string shape_label(const Shape& shape);
// Takes back just what shape_label() gives for a shape that is not flat.
std::optional<Shape> shape_labelled(const std::string& label);

// Whether each of its dimensions lies between those of the two.
bool is_between(const Shape& shape, const Shape& least, const Shape& most);

// A few hundred shapes at most, spread by ratio over that range, with its corners.
std::vector<Shape> shapes_between(const Shape& least, const Shape& most);

}  // namespace redux::core
