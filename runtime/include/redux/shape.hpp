// The shapes of the C++ interface. Include redux.hpp, which has the calls.
//
//   redux::sum(in, redux::rows(4096, 1024), out, stream);   // 4096 results
#pragma once

#include <redux/redux.h>

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <memory>
#include <redux/error.hpp>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace redux {
inline namespace v1_1 {

// A count or a stride. Made from a whole number of any type, such as 1e6; any other throws.
class Count {
 public:
  Count(std::uint64_t number) : value_(number) {}
  template <class Number, std::enable_if_t<std::is_signed_v<Number>, int> = 0>
  Count(Number number) : value_(checked(number)) {}

  std::uint64_t value() const { return value_; }

 private:
  template <class Number>
  static std::uint64_t checked(Number number) {
    bool is_count = number >= 0;
    if constexpr (std::is_floating_point_v<Number>) {
      is_count = is_count && number < Number(0x1p64) && number <= Number(std::uint64_t(number));
    }
    if (is_count) return std::uint64_t(number);
    throw Error(REDUX_ERROR_INVALID_ARGUMENT,
                "a size must be a whole number and not negative, but is " + std::to_string(number));
  }

  std::uint64_t value_;
};

// Sizes, axes or strides. Made from numbers in braces, or from any container of integers.
template <class Number>
class List {
 public:
  List() = default;
  List(std::initializer_list<Number> numbers) : numbers_(numbers) {}
  template <class Range, class = decltype(std::begin(std::declval<const Range&>()))>
  List(const Range& range) : numbers_(std::begin(range), std::end(range)) {}

  const std::vector<Number>& numbers() const { return numbers_; }

 private:
  std::vector<Number> numbers_;
};

// A stride or an axis. Made from an integer of any type.
class Step {
 public:
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  Step(Integer number) : value_(static_cast<std::int64_t>(number)) {}

  std::int64_t value() const { return value_; }

 private:
  std::int64_t value_;
};

namespace detail {

// A redux_view with the arrays that it points to.
struct View {
  std::vector<std::uint64_t> sizes;
  std::vector<int> axes;
  std::vector<std::int64_t> strides;
  std::vector<std::int64_t> output_strides;
  redux_view c = REDUX_VIEW_INIT;
};

// Null if none are given.
inline const std::int64_t* take_strides(const List<Step>& given, std::size_t count,
                                        const char* what, std::vector<std::int64_t>& to) {
  for (const Step& stride : given.numbers()) to.push_back(stride.value());
  if (to.empty()) return nullptr;
  if (to.size() == count) return to.data();
  throw Error(REDUX_ERROR_INVALID_ARGUMENT,
              std::string("the ") + what + " has " + std::to_string(count) +
                  " dimensions, but the count of its strides is " + std::to_string(to.size()));
}

// How many elements from its first an array reaches. Null strides are row-major.
inline std::uint64_t reach_of(std::size_t rank, const std::uint64_t* sizes,
                              const std::int64_t* strides) {
  std::uint64_t reach = 1;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    if (sizes[axis] == 0) return 0;
    reach += (sizes[axis] - 1) *
             (strides ? std::uint64_t(std::max<std::int64_t>(strides[axis], 0)) : reach);
  }
  return reach;
}

}  // namespace detail

// What a call reduces. Made from a count of elements, or by one of the functions below.
class Shape {
 public:
  Shape(std::uint64_t size = 0) { c_.length = size; }
  template <class Number, std::enable_if_t<std::is_signed_v<Number>, int> = 0>
  Shape(Number size) : Shape(Count(size).value()) {}
  explicit Shape(const redux_shape& shape) : c_(shape) {}
  explicit Shape(std::shared_ptr<const detail::View> view) : view_(std::move(view)) {
    c_.layout = REDUX_LAYOUT_AXES;
    c_.view = &view_->c;
  }

  // How many results it gives.
  std::uint64_t results() const {
    if (c_.layout == REDUX_LAYOUT_AXES) {
      const std::vector<std::uint64_t> sizes = kept_sizes(*c_.view);
      return detail::reach_of(sizes.size(), sizes.data(), nullptr);
    }
    if (c_.layout == REDUX_LAYOUT_KEYS) return std::min(c_.outer, c_.length);
    const bool has_outer = c_.layout != REDUX_LAYOUT_FLAT && c_.layout != REDUX_LAYOUT_COLUMNS &&
                           c_.layout != REDUX_LAYOUT_JOINED;
    const bool has_inner =
        c_.layout == REDUX_LAYOUT_COLUMNS || c_.layout == REDUX_LAYOUT_AXIS || c_.inner > 0;
    return (has_outer ? c_.outer : 1) * (has_inner ? c_.inner : 1);
  }

  // How many elements from the first they reach.
  std::uint64_t reach_of_results() const {
    if (c_.layout != REDUX_LAYOUT_AXES || !c_.view->output_strides) return results();
    const std::vector<std::uint64_t> sizes = kept_sizes(*c_.view);
    if (sizes.size() + c_.view->axis_count != c_.view->rank) return 0;  // the call will say why
    return detail::reach_of(sizes.size(), sizes.data(), c_.view->output_strides);
  }

  // The same of its input.
  std::uint64_t reach() const {
    if (c_.layout == REDUX_LAYOUT_AXES)
      return detail::reach_of(c_.view->rank, c_.view->sizes, c_.view->strides);
    const bool has_outer = c_.layout == REDUX_LAYOUT_ROWS || c_.layout == REDUX_LAYOUT_AXIS;
    if (!has_outer && c_.layout != REDUX_LAYOUT_COLUMNS && c_.inner == 0) return c_.length;
    const std::uint64_t sizes[] = {has_outer ? c_.outer : 1, c_.length,
                                   c_.layout == REDUX_LAYOUT_ROWS ? 1 : c_.inner};
    const std::uint64_t along = c_.length_stride > 0 ? c_.length_stride : sizes[2];
    const std::int64_t strides[] = {
        std::int64_t(c_.outer_stride > 0 ? c_.outer_stride : along * sizes[1]), std::int64_t(along),
        1};
    return detail::reach_of(3, sizes, strides);
  }

  bool is_list() const {
    return c_.layout == REDUX_LAYOUT_JOINED || c_.layout == REDUX_LAYOUT_EACH;
  }

  const redux_shape* handle() const { return &c_; }

 private:
  static std::vector<std::uint64_t> kept_sizes(const redux_view& view) {
    const int* const end = view.axes + view.axis_count;
    const int rank = int(view.rank);
    std::vector<std::uint64_t> sizes;
    for (int axis = 0; axis < rank; ++axis) {
      if (std::count(view.axes, end, axis) + std::count(view.axes, end, axis - rank) == 0)
        sizes.push_back(view.sizes[axis]);
    }
    return sizes;
  }

  redux_shape c_ = REDUX_SHAPE_INIT;
  std::shared_ptr<const detail::View> view_;
};

// Along some axes of any view, giving a result for each place in the other axes. Strides are in
// elements and may be negative or 0; without them, the input or the output is row-major. The
// pointers of a call are to the elements whose indices are all 0.
inline Shape axes(const List<Count>& sizes, const List<Step>& reduced,
                  const List<Step>& strides = {}, const List<Step>& output_strides = {}) {
  const auto view = std::make_shared<detail::View>();
  for (const Count& size : sizes.numbers()) view->sizes.push_back(size.value());
  for (const Step& axis : reduced.numbers()) {
    view->axes.push_back(int(std::clamp<std::int64_t>(axis.value(), INT32_MIN, INT32_MAX)));
  }
  redux_view& c = view->c;
  c.rank = view->sizes.size();
  c.sizes = view->sizes.data();
  c.axis_count = view->axes.size();
  c.axes = view->axes.data();
  c.strides = detail::take_strides(strides, c.rank, "input", view->strides);
  c.output_strides = detail::take_strides(output_strides, c.rank - std::min(c.axis_count, c.rank),
                                          "output", view->output_strides);
  return Shape(view);
}

// Along the middle axis of an array of (outer, length, inner), giving (outer, inner) results. The
// strides are in elements, and 0 means contiguous.
inline Shape axis(Count outer, Count length, Count inner, Count outer_stride = 0,
                  Count length_stride = 0) {
  redux_shape c = REDUX_SHAPE_INIT;
  c.layout = REDUX_LAYOUT_AXIS;
  c.outer = outer.value();
  c.length = length.value();
  c.inner = inner.value();
  c.outer_stride = outer_stride.value();
  c.length_stride = length_stride.value();
  return Shape(c);
}

// A result for each row of a row-major matrix. `pitch` is the elements from one row to the next.
inline Shape rows(Count height, Count width, Count pitch = 0) {
  redux_shape c = *axis(height, width, 0, pitch).handle();
  c.layout = REDUX_LAYOUT_ROWS;
  return Shape(c);
}

// A result for each column of such a matrix.
inline Shape columns(Count height, Count width, Count pitch = 0) {
  redux_shape c = *axis(0, height, width, 0, pitch).handle();
  c.layout = REDUX_LAYOUT_COLUMNS;
  return Shape(c);
}

// Without offsets, for making a plan. The input has `total` elements.
inline Shape segments(Count count, Count total) {
  redux_shape c = REDUX_SHAPE_INIT;
  c.layout = REDUX_LAYOUT_SEGMENTS;
  c.outer = count.value();
  c.length = total.value();
  return Shape(c);
}

// Segment i is from offsets[i] up to offsets[i + 1]. They are in memory that the GPU can reach.
template <class Offset>
Shape segments(const Offset* offsets, Count count, Count total) {
  static_assert(std::is_integral_v<Offset> && (sizeof(Offset) == 4 || sizeof(Offset) == 8),
                "offsets are integers of 32 or 64 bits");
  constexpr bool is_signed = std::is_signed_v<Offset>;
  redux_shape c = *segments(count, total).handle();
  c.offset_dtype = sizeof(Offset) == 4 ? (is_signed ? REDUX_DTYPE_I32 : REDUX_DTYPE_U32)
                                       : (is_signed ? REDUX_DTYPE_I64 : REDUX_DTYPE_U64);
  c.begins = offsets;
  return Shape(c);
}

// Segment i is from begins[i] up to ends[i].
template <class Offset>
Shape segments(const Offset* begins, const Offset* ends, Count count, Count total) {
  if (!ends && count.value() > 0)
    throw Error(REDUX_ERROR_INVALID_ARGUMENT, "the segments' ends are null");
  redux_shape c = *segments(begins, count, total).handle();
  c.ends = ends;
  return Shape(c);
}

// The segments that a sorted segment number for each element gives. `*fault` becomes 1 if a number
// falls or is not below `count`, and otherwise 0. With no `fault`, a call waits to learn that, and
// throws.
template <class Number>
Shape segments_by_index(const Number* index, Count count, Count total, int* fault = nullptr) {
  redux_shape c = *segments(index, count, total).handle();
  c.layout = REDUX_LAYOUT_INDEXED;
  c.keys = std::exchange(c.begins, nullptr);
  c.fault = fault;
  return Shape(c);
}

// The same segments, but of the rows of a matrix. Each gives a row of results.
inline Shape of_rows(const Shape& segments, Count width, Count pitch = 0) {
  redux_shape c = *segments.handle();
  if (c.layout != REDUX_LAYOUT_SEGMENTS && c.layout != REDUX_LAYOUT_INDEXED)
    throw Error(REDUX_ERROR_INVALID_ARGUMENT, "of_rows takes segments() or segments_by_index()");
  if (width.value() == 0 && c.fault)
    throw Error(REDUX_ERROR_INVALID_ARGUMENT,
                "rows of no width have no index to check; pass no fault");
  if (width.value() == 0) return rows(0, 0);
  c.inner = width.value();
  c.length_stride = pitch.value();
  return Shape(c);
}

// A result for each array of a list. The sizes are only for making a plan.
inline Shape each(Count arrays = 0, Count total = 0) {
  redux_shape c = *segments(arrays, total).handle();
  c.layout = REDUX_LAYOUT_EACH;
  return Shape(c);
}

// A shape that gives one result, which on the host is no vector.
struct Joined : Shape {
  using Shape::Shape;
};

// One result for all the arrays of a list.
inline Joined joined(Count arrays = 0, Count total = 0) {
  redux_shape c = *each(arrays, total).handle();
  c.layout = REDUX_LAYOUT_JOINED;
  return Joined(c);
}

}  // namespace v1_1
}  // namespace redux
