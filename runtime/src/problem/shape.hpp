// A shape: how a problem's input falls into runs, each of which gives one output.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/src/problem/named.hpp"

namespace redux::core {

// Far beyond any memory, and far below where a count of bytes overflows.
inline constexpr std::uint64_t max_size = std::uint64_t{1} << 52;

// Each has kernels of its own. `columns` is any axis whose elements are not neighbours.
enum class Layout { flat, rows, columns, segments };

inline constexpr auto layouts = std::to_array<Named<Layout>>({{Layout::flat, "flat"},
                                                              {Layout::rows, "rows"},
                                                              {Layout::columns, "columns"},
                                                              {Layout::segments, "segments"}});

// How the lengths of segments vary while they are tuned. A call does not tell, and takes the first.
enum class Lengths { uniform, equal, power_law, one_huge };

inline constexpr auto length_kinds =
    std::to_array<Named<Lengths>>({{Lengths::uniform, "uniform"},
                                   {Lengths::equal, "equal"},
                                   {Lengths::power_law, "power_law"},
                                   {Lengths::one_huge, "one_huge"}});

inline const Named<Layout>& info(Layout layout) { return row_of(layouts, layout, "layout"); }
inline const Named<Lengths>& info(Lengths kind) { return row_of(length_kinds, kind, "lengths"); }

struct Shape {
  constexpr Shape(std::uint64_t size = 0) : length(size) {}
  constexpr Shape(Layout kind, std::uint64_t outer_count, std::uint64_t axis_length,
                  std::uint64_t inner_count = 1, Lengths variation = {})
      : layout(kind),
        length(axis_length),
        inner(inner_count),
        outer(outer_count),
        lengths(variation) {}

  Layout layout = Layout::flat;
  std::uint64_t length = 0;  // of each run; for segments, of all together
  std::uint64_t inner = 1;
  std::uint64_t outer = 1;  // for segments, their count
  Lengths lengths{};

  auto operator<=>(const Shape&) const = default;

  std::uint64_t outputs() const { return outer * inner; }
  std::uint64_t size() const { return layout == Layout::segments ? length : outputs() * length; }
  // With no elements or no outputs, there is nothing to tune.
  bool is_empty() const { return length == 0 || outputs() == 0; }
};

// Along the middle axis of (outer, length, inner).
inline Shape axis_shape(std::uint64_t outer, std::uint64_t length, std::uint64_t inner) {
  return {inner == 1 ? Layout::rows : Layout::columns, outer, length, inner};
}

// The product, or more than max_size where it would overflow.
std::uint64_t product(std::uint64_t a, std::uint64_t b);

// Whether a GPU could ever hold it. check_shape() refuses any other.
bool is_possible(const Shape& shape);
void check_shape(const Shape& shape);

// "1e6" or "2.5e6" for a round size, else its digits.
std::string size_label(std::uint64_t size);

// A flat shape's size_label(), "rows 4096x1024", "columns 4096x1024", "columns 8x128x768" or
// "segments 1000:1000000:equal". Files store these.
std::string shape_label(const Shape& shape);
// Takes back just what shape_label() gives for a shape that is not flat.
std::optional<Shape> shape_labelled(const std::string& label);

// Whether each of its dimensions lies between those of the two.
bool is_between(const Shape& shape, const Shape& least, const Shape& most);

// A few hundred shapes at most, spread by ratio over that range, with its corners.
std::vector<Shape> shapes_between(const Shape& least, const Shape& most);

}  // namespace redux::core
