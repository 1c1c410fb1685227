#include "runtime/src/api/shape.hpp"

#include "runtime/src/api/boundary.hpp"
#include "runtime/src/api/ragged_shape.hpp"
#include "runtime/src/problem/dtype.hpp"
#include "runtime/src/problem/view.hpp"

namespace redux::core {
namespace {

constexpr std::size_t first_shape_size = 72;

void refuse_unused_fields(const redux_shape& given) {
  constexpr auto names =
      std::to_array<Named<redux_layout>>({{REDUX_LAYOUT_FLAT, "REDUX_LAYOUT_FLAT"},
                                          {REDUX_LAYOUT_ROWS, "REDUX_LAYOUT_ROWS"},
                                          {REDUX_LAYOUT_COLUMNS, "REDUX_LAYOUT_COLUMNS"},
                                          {REDUX_LAYOUT_AXIS, "REDUX_LAYOUT_AXIS"},
                                          {REDUX_LAYOUT_SEGMENTS, "REDUX_LAYOUT_SEGMENTS"},
                                          {REDUX_LAYOUT_AXES, "REDUX_LAYOUT_AXES"},
                                          {REDUX_LAYOUT_INDEXED, "REDUX_LAYOUT_INDEXED"},
                                          {REDUX_LAYOUT_KEYS, "REDUX_LAYOUT_KEYS"},
                                          {REDUX_LAYOUT_JOINED, "REDUX_LAYOUT_JOINED"},
                                          {REDUX_LAYOUT_EACH, "REDUX_LAYOUT_EACH"}});
  const std::string_view name = row_of(names, given.layout, "layout").name;
  const bool has_rows = given.layout == REDUX_LAYOUT_ROWS || given.layout == REDUX_LAYOUT_AXIS;
  const bool has_columns =
      given.layout == REDUX_LAYOUT_COLUMNS || given.layout == REDUX_LAYOUT_AXIS;
  const bool has_offsets = given.layout == REDUX_LAYOUT_SEGMENTS;
  const bool has_index = given.layout == REDUX_LAYOUT_INDEXED;
  const bool has_keys = given.layout == REDUX_LAYOUT_KEYS;
  const bool has_segments = has_offsets || has_index;
  const auto check = [&](std::string_view field, auto value, bool is_used) {
    if (value && !is_used) refuse("a shape of layout {} has no {}; leave it 0", name, field);
  };
  check("outer", given.outer, has_rows || is_ragged(given));
  check("length", given.length, given.layout != REDUX_LAYOUT_AXES);
  check("view", given.view, has_segments || has_keys || given.layout == REDUX_LAYOUT_AXES);
  check("inner", given.inner, has_columns || (has_segments && !given.view));
  check("outer_stride", given.outer_stride, has_rows);
  check("length_stride", given.length_stride, has_columns || given.inner > 0);
  check("begins", given.begins, has_offsets);
  check("ends", given.ends, has_offsets);
  check("offset_dtype", given.offset_dtype, has_segments || has_keys);
  check("keys", given.keys, has_index || has_keys);
  check("fault", given.fault, has_index);
  check("unique_keys", given.unique_keys, has_keys);
  check("run_count", given.run_count, has_keys);
  check("run_count_dtype", given.run_count_dtype, has_keys);
  check("arrays", given.arrays, is_list(given));
}

PlacedShape take_axis(const redux_shape& given) {
  Shape shape = axis_shape(given.layout == REDUX_LAYOUT_COLUMNS ? 1 : given.outer, given.length,
                           given.layout == REDUX_LAYOUT_ROWS ? 1 : given.inner);
  if (given.layout == REDUX_LAYOUT_COLUMNS || given.length_stride > 1)
    shape.layout = Layout::columns;
  check_shape(shape);

  Placement placement;
  if (given.outer_stride != 0) placement.outer_stride = given.outer_stride;
  if (given.length_stride != 0) placement.length_stride = given.length_stride;
  const auto require_room = [&](std::uint64_t stride, std::uint64_t row, std::uint64_t count) {
    if (stride < row) {
      refuse("{}: a pitch of {} is shorter than the {} elements that it must step over",
             shape_label(shape), stride, row);
    }
    if (product(stride, count) > max_size) {
      refuse("{}: a pitch of {} is beyond any GPU; was a negative number passed?",
             shape_label(shape), stride);
    }
  };
  const std::uint64_t stride = placement.length_stride_in(shape);
  require_room(stride, shape.inner, shape.length);
  require_room(placement.outer_stride_in(shape),
               shape.length == 0 ? 0 : (shape.length - 1) * stride + shape.inner, shape.outer);
  return {shape, placement};
}

PlacedShape take_axes(const redux_view& view, const OpInfo& op, Order order) {
  const std::int64_t* second =
      op.operands > 1 && view.second_strides ? view.second_strides : view.strides;
  return canonical_form({{view.sizes, view.rank},
                         {view.axes, view.axis_count},
                         {view.strides, second},
                         view.output_strides,
                         op.operands},
                        order);
}

}  // namespace

PlacedShape take_shape(const redux_shape* given, const OpInfo& op, Order order) {
  const redux_shape taken = take_struct(given, first_shape_size, "the shape");
  refuse_unused_fields(taken);
  if (taken.layout == REDUX_LAYOUT_AXES) return take_axes(take_view(taken.view), op, order);
  if (is_ragged(taken)) return take_ragged(taken, op, order);
  if (taken.layout != REDUX_LAYOUT_FLAT) return take_axis(taken);
  check_shape(taken.length);
  return {taken.length, {}};
}

LogicalShape take_logical_shape(const redux_shape* given) {
  const redux_shape taken = take_struct(given, first_shape_size, "the shape");
  refuse_unused_fields(taken);
  if (taken.layout == REDUX_LAYOUT_AXES) {
    const redux_view view = take_view(taken.view);
    enforce(limits::dimensions, std::max(view.rank, view.axis_count));
    return {{view.sizes, view.sizes + view.rank},
            {view.axes, view.axes + view.axis_count},
            {view.strides, view.strides + (view.strides ? view.rank : 0)},
            view.output_strides};
  }
  if (is_ragged(taken)) return take_logical_ragged(taken);
  const PlacedShape plain = take_shape(given, info(REDUX_OP_SUM));
  const auto& [shape, placement] = plain;
  const std::int64_t along = placement.length_stride_in(shape);
  const std::int64_t outer = placement.outer_stride_in(shape);
  switch (taken.layout) {
    case REDUX_LAYOUT_ROWS: return {{shape.outer, shape.length}, {1}, {outer, 1}};
    case REDUX_LAYOUT_COLUMNS: return {{shape.length, shape.inner}, {0}, {along, 1}};
    case REDUX_LAYOUT_AXIS:
      return {{shape.outer, shape.length, shape.inner}, {1}, {outer, along, 1}};
    default: return {{shape.length}, {0}};
  }
}

}  // namespace redux::core
