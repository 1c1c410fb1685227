#include "tuner/parse/shapes.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>
#include <span>

#include "runtime/src/problem/view.hpp"
#include "tuner/parse/sizes.hpp"
#include "tuner/parse/values.hpp"

namespace redux::tuner {
namespace {

using Dimensions = std::vector<std::uint64_t>;

// As in (16,384, 768), where only some of the commas have a space.
bool could_have_thousands(std::string_view tuple) {
  const auto pieces = split(tuple, ", ");
  return pieces.size() > 1 && std::ranges::any_of(pieces, [](std::string_view piece) {
           const auto groups = split(piece, ",");
           return groups.size() > 1 && is_digits(groups[0], 1, 3) && is_digits(groups[1], 3, 3);
         });
}

// What stands inside (1, 2), (1,) or [1, 2].
std::optional<std::string_view> inside_tuple(std::string_view text) {
  const bool is_tuple = text.size() > 2 && ((text.starts_with('(') && text.ends_with(')')) ||
                                            (text.starts_with('[') && text.ends_with(']')));
  if (!is_tuple) return std::nullopt;
  std::string_view listed = trim(text.substr(1, text.size() - 2));
  if (listed.ends_with(',')) listed.remove_suffix(1);
  return listed;
}

// 4096x1024, or as Python prints a shape: (4096, 1024) or [4096, 1024].
Dimensions parse_dimensions(std::string_view text) {
  const bool is_tuple = inside_tuple(text).has_value();
  const std::string_view listed = inside_tuple(text).value_or(text);
  if (is_tuple && could_have_thousands(listed)) {
    refuse("'{}' is not a shape; write it as 4096x1024, since a comma could mark thousands", text);
  }
  Dimensions dimensions;
  for (const std::string_view piece : split(listed, is_tuple ? "," : "\u00d7")) {
    for (const std::string_view size : split(piece, "x")) {
      if (size.find_first_of("0123456789") != 0 ||
          size.find_first_of(",:") != std::string_view::npos ||
          (is_tuple && size.starts_with('0'))) {
        refuse("'{}' is not a shape; write it as 4096x1024, or as segments 1000:1e6", text);
      }
      dimensions.push_back(parse_size(size));
      enforce(limits::dimensions, dimensions.size());
    }
  }
  return dimensions;
}

Shape along(const Dimensions& dimensions, int axis) {
  const auto count = int(dimensions.size());
  if (axis < -count || axis >= count) {
    refuse("a shape of {} dimensions has no axis {}; use {} to {}", count, axis, -count, count - 1);
  }
  if (count == 1) return dimensions[0];
  const auto at = dimensions.begin() + (axis + count) % count;
  const Shape shape =
      axis_shape(std::accumulate(dimensions.begin(), at, std::uint64_t{1}, product), *at,
                 std::accumulate(at + 1, dimensions.end(), std::uint64_t{1}, product));
  if (!is_possible(shape)) refuse("the shape is beyond any GPU; use at most 2^52 elements");
  return shape;
}

// One axis keeps even a dimension of size 1, as redux::axis() does.
Shape along(const Dimensions& dimensions, const std::vector<int>& axes) {
  if (axes.size() == 1) return along(dimensions, axes.front());
  return canonical_form({dimensions, axes}, Order::any).shape;
}

int parse_axis(std::string_view text) {
  std::string number(trim(text));
  if (const std::string_view minus = "\u2212"; number.starts_with(minus)) {
    number.replace(0, minus.size(), "-");
  }
  // Spreadsheets and pandas write 1 as 1.0 or 1E+00.
  double value = NAN;
  const char* end = number.data() + number.size();
  if (std::from_chars(number.data(), end, value).ptr != end ||
      !(std::fabs(value) <= limits::dimensions.most) || value != std::round(value)) {
    refuse("'{}' is not an axis; write 0 for the first, or -1 for the last", text);
  }
  return int(value);
}

Shape parse_view_label(const std::string& label) {
  const std::optional<Shape> shape = shape_labelled(label);
  if (!shape || shape->is_empty() || !is_possible(*shape)) {
    refuse("'{}' is not a view's label; write a shape and its axes, as 32x256x56x56 and 0,2,3",
           label);
  }
  return *shape;
}

// Segments whose total has a width, as 1e6x128 has, are of rows.
Shape parse_ragged(Layout layout, std::string_view text) {
  auto fields = split(text, ":");
  const bool is_spaced =
      layout == Layout::row_segments && fields.size() == 4 && fields.back() == "spaced";
  if (is_spaced) fields.pop_back();
  if (fields.size() < 2 || fields.size() > 3) {
    refuse("'{}' is not COUNT:TOTAL or COUNT:TOTAL:LENGTHS, such as 1e6:1e8:power_law", text);
  }
  std::string kind = fields.size() == 3 ? lower_case(fields[2]) : "uniform";
  std::ranges::replace(kind, '-', '_');
  const std::string total = lower_case(fields[1]);
  const bool has_width = info(layout).cuts == Cuts::offsets &&
                         (total.find('x') != total.npos || total.find("\u00d7") != total.npos);
  const Dimensions sizes = has_width ? parse_dimensions(total) : Dimensions{parse_size(fields[1])};
  const std::uint64_t width =
      std::accumulate(sizes.begin() + 1, sizes.end(), std::uint64_t{1}, product);
  if (layout == Layout::row_segments && !has_width)
    refuse("'{}' has no width; write it as 1e5:1e6x128", text);
  const Shape shape(width > 1   ? Layout::row_segments
                    : has_width ? Layout::segments
                                : layout,
                    parse_size(fields[0]), sizes[0], width, parse_name(length_kinds, kind), 0,
                    is_spaced && width > 1);
  if (!is_possible(shape)) refuse("the shape is beyond any GPU; use at most 2^52 elements");
  if (shape.has_keys() && shape.outer > shape.length)
    refuse("{} keys cannot have {} runs", shape.length, shape.outer);
  if (shape.is_list()) enforce(limits::list_arrays, shape.outer);
  return shape;
}

}  // namespace

std::vector<int> parse_axes(std::string_view text) {
  const std::string_view listed = inside_tuple(trim(text)).value_or(trim(text));
  std::vector<int> axes;
  for (const std::string_view axis : split(listed, listed.find(',') == listed.npos ? " " : ",")) {
    axes.push_back(parse_axis(axis));
    enforce(limits::dimensions, axes.size());
  }
  return axes;
}

std::vector<int> parse_axes_cell(std::string_view text) {
  std::string cell(trim(text));
  const std::size_t comma = cell.find(',');
  const bool is_decimal = comma != cell.npos && cell[comma + 1] == '0' && !inside_tuple(cell) &&
                          cell.find(',', comma + 1) == cell.npos;
  if (is_decimal) cell[comma] = '.';
  return parse_axes(cell);
}

Shape parse_shape(std::string_view text, const std::vector<int>& axes) {
  const std::string lowered = lower_case(trim(text));
  const auto after = [&](Layout layout) -> std::optional<std::string_view> {
    if (!lowered.starts_with(info(layout).name)) return std::nullopt;
    return trim(std::string_view(lowered).substr(info(layout).name.size()));
  };
  for (const Layout layout :
       {Layout::segments, Layout::row_segments, Layout::keys, Layout::list, Layout::each}) {
    const auto rest = after(layout);
    if (!rest) continue;
    if (!axes.empty()) refuse("segments, keys and lists have no axis");
    return parse_ragged(layout, *rest);
  }
  if (lowered.starts_with("view_")) {
    if (!axes.empty()) refuse("a view's label has its axes in it");
    return parse_view_label(lowered);
  }
  for (const Layout layout : {Layout::rows, Layout::columns}) {
    const auto rest = after(layout);
    if (!rest) continue;
    const Dimensions dimensions = parse_dimensions(*rest);
    if (dimensions.size() < 2)
      refuse("{} need two dimensions, such as 4096x1024", info(layout).name);
    Shape shape = along(dimensions, layout == Layout::rows ? -1 : -2);
    if (!axes.empty() && along(dimensions, axes) != shape) {
      refuse("axis {} is not that of {}; keep one of the two", fmt::join(axes, ","),
             info(layout).name);
    }
    shape.layout = layout;
    return shape;
  }
  return along(parse_dimensions(lowered), axes.empty() ? std::vector{-1} : axes);
}

Shape parse_segments(std::string_view text) { return parse_ragged(Layout::segments, text); }

}  // namespace redux::tuner
