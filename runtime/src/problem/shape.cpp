#include "runtime/src/problem/shape.hpp"

#include <algorithm>
#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <set>
#include <utility>

namespace redux::core {
namespace {

using std::uint64_t;

constexpr std::array dimensions = {&Shape::outer, &Shape::length, &Shape::inner};

// Both ends, and powers of two between them.
std::set<uint64_t> marks_between(uint64_t least, uint64_t most, int count) {
  std::set<uint64_t> marks = {least, most};
  const double doublings = std::log2(double(most + 1) / double(least + 1));
  const int step = std::max(1, int(std::ceil(doublings / count)));
  for (int bits = 0; bits <= 52; bits += step) {
    if (const uint64_t mark = uint64_t{1} << bits; least < mark && mark < most) marks.insert(mark);
  }
  return marks;
}

}  // namespace

Shape pieces_shape(uint64_t outer, uint64_t pieces, uint64_t inner, uint64_t piece) {
  return {Layout::view_rows, outer, product(pieces, piece), inner, {}, piece};
}

Shape typical_shape(Layout layout, uint64_t runs, uint64_t length) {
  Shape shape(layout, runs, length);
  if (layout == Layout::flat) shape.outer = 1;
  if (layout == Layout::view_rows) shape.piece = length;
  if (info(layout).plain == Layout::columns) std::swap(shape.outer, shape.inner);
  if (layout == Layout::row_segments) shape.inner = std::clamp<uint64_t>(length, 1, 32);
  if (shape.is_ragged()) shape.length *= runs;
  return shape;
}

uint64_t product(uint64_t a, uint64_t b) {
  uint64_t result = 0;
  return __builtin_mul_overflow(a, b, &result) ? max_size + 1 : std::min(result, max_size + 1);
}

bool is_possible(const Shape& shape) {
  const uint64_t outputs = product(shape.outer, shape.inner);
  const uint64_t size = product(shape.is_ragged() ? shape.inner : outputs, shape.length);
  return std::max({size, outputs, shape.outer, shape.length, shape.inner}) <= max_size;
}

void check_shape(const Shape& shape) {
  if (is_possible(shape)) return;
  refuse("{} {} is beyond any GPU; was a negative number passed?",
         shape.layout == Layout::flat ? "a size of" : "the shape", shape_label(shape));
}

std::string size_label(uint64_t size) {
  std::string digits = std::to_string(size);
  const std::size_t significant = digits.find_last_not_of('0') + 1;
  if (size < 1000 || significant > 3 || digits.size() - significant < 2) return digits;
  const std::string fraction = digits.substr(1, significant - 1);
  return fmt::format("{}{}{}e{}", digits[0], fraction.empty() ? "" : ".", fraction,
                     digits.size() - 1);
}

std::string shape_label(const Shape& shape) {
  const auto& [layout, length, inner, outer, lengths, piece, is_spaced] = shape;
  if (layout == Layout::flat) return size_label(length);
  const std::string width = shape.is_across() ? fmt::format("x{}", inner) : "";
  const std::string dimensions =
      shape.is_ragged()        ? fmt::format("{}:{}{}:{}", outer, length, width, info(lengths).name)
      : layout == Layout::rows ? fmt::format("{}x{}", outer, length)
      : !shape.is_across()
          ? fmt::format("{}x{}x{}x{}", outer, length / std::max<uint64_t>(piece, 1), inner, piece)
      : outer == 1 ? fmt::format("{}x{}", length, inner)
                   : fmt::format("{}x{}x{}", outer, length, inner);
  return fmt::format("{} {}{}", info(layout).name, dimensions, is_spaced ? ":spaced" : "");
}

std::optional<Shape> shape_labelled(const std::string& label) {
  const std::optional<Layout> layout = id_named(layouts, label.substr(0, label.find(' ')));
  if (!layout || layout == Layout::flat) return std::nullopt;
  uint64_t a = 0;
  uint64_t b = 0;
  uint64_t c = 0;
  uint64_t d = 0;
  const int count = std::sscanf(label.c_str(), "%*s %" SCNu64 "%*c%" SCNu64 "x%" SCNu64 "x%" SCNu64,
                                &a, &b, &c, &d);
  const bool is_spaced = info(*layout).has_loops() && label.ends_with(":spaced");
  const std::string bare = label.substr(0, is_spaced ? label.rfind(':') : label.size());

  Shape shape(*layout, a, b);
  if (shape.is_ragged()) {
    shape.inner = shape.is_across() ? c : 1;
    shape.lengths = id_named(length_kinds, bare.substr(bare.rfind(':') + 1)).value_or(Lengths{});
  } else if (shape.is_across()) {
    shape = count == 2 ? Shape(*layout, 1, a, b) : Shape(*layout, a, b, c);
  } else if (layout == Layout::view_rows) {
    shape = pieces_shape(a, b, c, d);
  }
  shape.is_spaced = is_spaced;
  return shape_label(shape) == label ? std::optional(shape) : std::nullopt;
}

bool is_between(const Shape& shape, const Shape& least, const Shape& most) {
  return std::ranges::all_of(dimensions, [&](auto dimension) {
    return least.*dimension <= shape.*dimension && shape.*dimension <= most.*dimension;
  });
}

std::vector<Shape> shapes_between(const Shape& least, const Shape& most) {
  const auto varying = std::ranges::count_if(
      dimensions, [&](auto dimension) { return least.*dimension != most.*dimension; });
  const int count = varying <= 1 ? 64 : varying == 2 ? 16 : 5;
  std::vector<Shape> shapes = {least};
  for (const auto dimension : dimensions) {
    for (Shape shape : std::exchange(shapes, {})) {
      for (const uint64_t mark : marks_between(least.*dimension, most.*dimension, count)) {
        shape.*dimension = mark;
        shapes.push_back(shape);
        // Columns whose rows are not aligned take other kernels.
        if (dimension == &Shape::inner && mark % 2 == 0 && ++shape.inner < most.inner) {
          shapes.push_back(shape);
        }
      }
    }
  }
  return shapes;
}

}  // namespace redux::core
