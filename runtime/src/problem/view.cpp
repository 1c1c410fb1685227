#include "runtime/src/problem/view.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <tuple>

namespace redux::core {
namespace {

using std::int64_t;
using std::uint64_t;

struct Dimension {
  uint64_t size;
  std::array<int64_t, kernel::max_operands> strides;  // 0 past the last operand
  int64_t place_stride;  // in the outputs, or if it is reduced, in the index

  // How far out it lies in memory. A broadcast dimension is the outermost.
  uint64_t depth() const { return uint64_t(std::abs(strides[0])) - 1; }

  bool is_continued_by(const Dimension& outer) const {
    const auto whole = [this](int64_t stride) { return int64_t(size) * stride; };
    return outer.place_stride == whole(place_stride) &&
           std::ranges::equal(outer.strides, strides, {}, {}, whole);
  }
};

// The innermost first. Every Python call makes two, so they take no allocation.
class Dimensions {
 public:
  Dimension* begin() { return all_.data(); }
  Dimension* end() { return begin() + count_; }
  const Dimension* begin() const { return all_.data(); }
  const Dimension* end() const { return begin() + count_; }
  const Dimension& operator[](std::size_t i) const { return all_[i]; }
  std::size_t count() const { return count_; }

  uint64_t elements() const { return elements_; }
  uint64_t depth() const {
    uint64_t least = UINT64_MAX;
    for (const Dimension& dimension : *this) least = std::min(least, dimension.depth());
    return least;
  }

  void add(const Dimension& outer) {
    all_[count_++] = outer;
    elements_ = product(elements_, outer.size);
  }

  void sort() {
    std::ranges::sort(*this, {},
                      [](const Dimension& d) { return std::pair(d.depth(), d.place_stride); });
  }

  void merge() {
    const std::size_t before = std::exchange(count_, std::min<std::size_t>(count_, 1));
    for (std::size_t i = 1; i < before; ++i) {
      if (Dimension& inner = all_[count_ - 1]; inner.is_continued_by(all_[i])) {
        inner.size *= all_[i].size;
      } else {
        all_[count_++] = all_[i];
      }
    }
  }

 private:
  std::array<Dimension, limits::dimensions.most> all_;
  std::size_t count_ = 0;
  uint64_t elements_ = 1;
};

// A bit for each axis that is reduced.
uint64_t mask_of(const View& view) {
  enforce(limits::dimensions, view.sizes.size());
  const auto rank = int(view.sizes.size());
  uint64_t mask = 0;
  for (const int axis : view.axes) {
    if (axis < -rank || axis >= rank) refuse("a shape of {} dimensions has no axis {}", rank, axis);
    const uint64_t bit = uint64_t{1} << (axis + rank) % rank;
    if ((mask & bit) != 0)
      refuse("axis {} is named twice in the axes {}", axis, fmt::join(view.axes, ", "));
    mask |= bit;
  }
  return mask;
}

std::shared_ptr<const Loops> loops_of(const Dimensions& reduced, const Dimensions& kept,
                                      int64_t first_index, int operands) {
  Loops loops{operands, reduced.count(), first_index, {}};
  const std::size_t count = reduced.count() + kept.count();
  if (const std::size_t most = kernel::loops_bytes / loops.loop_bytes(); count > most) {
    refuse("the view has {} dimensions that cannot be merged, and with {} arrays the limit is {}",
           count, operands, most);
  }
  loops.all.reserve(count);
  for (const Dimensions* some : {&reduced, &kept}) {
    for (const auto& [size, strides, place_stride] : *some) {
      std::ranges::copy(strides,
                        loops.all.emplace_back(Loop{divisor_of(size), place_stride}).strides);
    }
  }
  return std::make_shared<Loops>(std::move(loops));
}

class Form {
 public:
  Form(const View& view, Order order) : order_(order), operands_(view.operands) {
    split(view);
    is_across_ = kept_.count() > 0 && reduced_.elements() > 0 &&
                 (reduced_.count() == 0 || kept_.depth() < reduced_.depth());
  }

  PlacedShape canonical() {
    if (kept_.elements() == 0) return {Shape(Layout::rows, 0, reduced_.elements()), {}};
    order_kept();
    order_reduced();
    const std::optional<Shape> plain = plain_shape();
    if (!plain) placement_.view = loops_of(reduced_, kept_, first_index_, operands_);
    return {plain ? *plain : view_shape(), std::move(placement_)};
  }

  PlacedShape cut_into(uint64_t segments, const Dimension& rows) {
    Shape shape(Layout::row_segments, segments, rows.size, kept_.elements());
    if (shape.inner == 0) return {shape, {}};
    order_kept();
    reduced_ = {};
    reduced_.add(rows);
    shape.is_spaced = !all_have(1, kept_[0]);
    placement_.view = loops_of(reduced_, kept_, 0, operands_);
    return {shape, std::move(placement_)};
  }

  Placement whole() {
    is_across_ = sees_indices() && reduced_.elements() > 1;
    order_reduced();
    placement_.view = loops_of(reduced_, kept_, 0, operands_);
    return std::move(placement_);
  }

 private:
  bool sees_indices() const { return order_ != Order::any; }

  void split(const View& view) {
    const uint64_t mask = mask_of(view);
    const bool is_empty = std::ranges::count(view.sizes, 0) > 0;
    std::size_t outputs_left = view.sizes.size() - view.axes.size();
    uint64_t dense_stride = 1;
    uint64_t reach = 0;
    for (std::size_t axis = view.sizes.size(); axis-- > 0;) {
      const bool is_reduced = (mask >> axis & 1) != 0;
      Dimensions& some = is_reduced ? reduced_ : kept_;
      Dimension dimension{view.sizes[axis], {}, int64_t(some.elements())};
      if (is_reduced && !sees_indices()) dimension.place_stride = 0;
      if (!is_reduced && view.output_strides)
        dimension.place_stride = view.output_strides[--outputs_left];
      for (int k = 0; k < operands_ && !is_empty; ++k) {
        dimension.strides[k] = view.strides[k] ? view.strides[k][axis] : int64_t(dense_stride);
      }
      dense_stride = product(dense_stride, dimension.size);
      if (dimension.size == 1) continue;
      some.add(dimension);
      reach += reach_of(dimension);
    }
    if (std::max({dense_stride, reach, kept_.elements(), reduced_.elements()}) > max_size) {
      refuse("the view {} is beyond any GPU; check its sizes and strides",
             fmt::join(view.sizes, "x"));
    }
  }

  static uint64_t reach_of(const Dimension& dimension) {
    const auto magnitude = [](int64_t stride) { return stride < 0 ? -uint64_t(stride) : stride; };
    uint64_t longest = magnitude(dimension.place_stride);
    for (const int64_t stride : dimension.strides) longest = std::max(longest, magnitude(stride));
    return dimension.size == 0 ? 0 : product(dimension.size - 1, longest);
  }

  // Gives the shift of its place.
  int64_t turn(Dimension& dimension) {
    const auto reverse = [&](int64_t& stride) {
      return int64_t(dimension.size - 1) * std::exchange(stride, -stride);
    };
    for (int k = 0; k < operands_; ++k)
      placement_.operand_shifts[k] += reverse(dimension.strides[k]);
    return reverse(dimension.place_stride);
  }

  void order_kept() {
    for (Dimension& dimension : kept_) {
      if (dimension.place_stride < 0) placement_.output_shift += turn(dimension);
    }
    std::ranges::sort(kept_, {}, &Dimension::place_stride);
    int64_t last_place = 0;
    for (const Dimension& dimension : kept_) {
      if (dimension.place_stride <= last_place)
        refuse("the output's strides may put two results in one place");
      last_place += int64_t(dimension.size - 1) * dimension.place_stride;
    }
    kept_.sort();
    kept_.merge();
  }

  // Down a column, a kernel takes each element's turn for its index, and any order is as fast.
  void order_reduced() {
    if (reduced_.elements() == 0 || reduced_.count() == 0) {
      Dimension only{reduced_.elements(), {}, sees_indices() ? 1 : 0};
      std::fill_n(only.strides.begin(), operands_, is_across_ ? int64_t(kept_[0].size) : 1);
      reduced_ = {};
      return reduced_.add(only);
    }
    if (order_ < (is_across_ ? Order::indexed : Order::fixed)) {
      for (Dimension& dimension : reduced_) {
        if (dimension.strides[0] < 0) first_index_ += turn(dimension);
      }
      reduced_.sort();
    }
    reduced_.merge();
  }

  bool all_have(int64_t stride, const Dimension& dimension) const {
    return std::ranges::count(std::span(dimension.strides).first(operands_), stride) == operands_;
  }

  bool counts_in_order() const { return !sees_indices() || reduced_[0].place_stride == 1; }

  std::optional<Shape> plain_shape() {
    const auto is_plain = [this](const Dimension& d) {
      return d.strides[0] >= 0 && all_have(d.strides[0], d);
    };
    const Dimension& along = reduced_[0];
    const std::size_t inner_count = is_across_ ? 1 : 0;
    if (reduced_.count() > 1 || kept_.count() > inner_count + 1 || !counts_in_order() ||
        !is_plain(along) || !all_have(1, is_across_ ? kept_[0] : along)) {
      return std::nullopt;
    }
    uint64_t results = 1;
    for (const Dimension& dimension : kept_) {
      if (!is_plain(dimension) || dimension.place_stride != int64_t(results)) return std::nullopt;
      results *= dimension.size;
    }
    if (kept_.count() == 0) return Shape(along.size);
    placement_.length_stride = along.strides[0];
    if (kept_.count() > inner_count) placement_.outer_stride = kept_[inner_count].strides[0];
    const uint64_t inner = is_across_ ? kept_[0].size : 1;
    return axis_shape(results / inner, along.size, inner);
  }

  Shape view_shape() const {
    const uint64_t length = reduced_.elements();
    if (is_across_) {
      Shape shape(Layout::view_columns, kept_.elements() / kept_[0].size, length, kept_[0].size);
      shape.is_spaced = !all_have(1, kept_[0]);
      return shape;
    }
    uint64_t inner = 1;
    for (const Dimension& dimension : kept_) {
      if (reduced_.count() > 1 && dimension.depth() < reduced_[1].depth()) inner *= dimension.size;
    }
    const uint64_t piece = reduced_[0].size;
    Shape shape =
        pieces_shape(kept_.elements() / inner, length / std::max<uint64_t>(piece, 1), inner, piece);
    shape.is_spaced = !all_have(1, reduced_[0]) || !counts_in_order();
    return shape;
  }

  Order order_;
  int operands_;
  bool is_across_ = false;  // the innermost dimension is kept
  Dimensions reduced_;
  Dimensions kept_;
  int64_t first_index_ = 0;
  Placement placement_;
};

}  // namespace

PlacedShape canonical_form(const View& view, Order order) { return Form(view, order).canonical(); }

PlacedShape form_of_segments(const View& view, uint64_t segments) {
  Form form(view, Order::any);
  uint64_t width = 1;
  for (const uint64_t size : view.sizes.subspan(1)) width = product(width, size);
  Dimension rows{view.sizes[0]};
  for (int k = 0; k < view.operands; ++k) {
    rows.strides[k] = view.strides[k] && rows.size > 1 ? view.strides[k][0] : int64_t(width);
  }
  if (width != 1) return form.cut_into(segments, rows);
  return {{Layout::segments, segments, rows.size}, {.length_stride = rows.strides[0]}};
}

Placement form_of_whole(const View& view, Order order) { return Form(view, order).whole(); }

Placement dense_placement(const Shape& shape, int operands) {
  if (!info(shape.layout).has_loops()) return {};
  const auto dimension = [&](uint64_t size, uint64_t stride, uint64_t place_stride) {
    Dimension made{size, {}, int64_t(place_stride)};
    std::fill_n(made.strides.begin(), operands, int64_t(stride));
    return made;
  };
  // Columns are pieces of one element.
  const uint64_t piece = shape.is_across() ? 1 : std::max<uint64_t>(shape.piece, 1);
  Dimensions reduced;
  Dimensions kept;
  if (!shape.is_across()) reduced.add(dimension(piece, 1, 1));
  reduced.add(dimension(shape.length / piece, shape.inner * piece, piece));
  kept.add(dimension(shape.inner, piece, 1));
  if (!shape.is_ragged()) kept.add(dimension(shape.outer, shape.inner * shape.length, shape.inner));
  return {.view = loops_of(reduced, kept, 0, operands)};
}

kernel::Divisor divisor_of(uint64_t value) {
  if (value == 0) return {};
  const auto shift = uint64_t(std::bit_width(value - 1));
  return {uint64_t(((__uint128_t{1} << (63 + shift)) + value - 1) / value), value, shift};
}

}  // namespace redux::core
