#include "runtime/src/api/shape.hpp"

#include "runtime/src/api/boundary.hpp"
#include "runtime/src/problem/dtype.hpp"
#include "runtime/src/problem/view.hpp"

namespace redux::core {
namespace {

constexpr std::size_t first_shape_size = 72;
constexpr std::size_t first_view_size = 64;

void refuse_unused_fields(const redux_shape& given) {
  constexpr auto names =
      std::to_array<Named<redux_layout>>({{REDUX_LAYOUT_FLAT, "REDUX_LAYOUT_FLAT"},
                                          {REDUX_LAYOUT_ROWS, "REDUX_LAYOUT_ROWS"},
                                          {REDUX_LAYOUT_COLUMNS, "REDUX_LAYOUT_COLUMNS"},
                                          {REDUX_LAYOUT_AXIS, "REDUX_LAYOUT_AXIS"},
                                          {REDUX_LAYOUT_SEGMENTS, "REDUX_LAYOUT_SEGMENTS"},
                                          {REDUX_LAYOUT_AXES, "REDUX_LAYOUT_AXES"}});
  const std::string_view name = row_of(names, given.layout, "layout").name;
  const bool has_rows = given.layout == REDUX_LAYOUT_ROWS || given.layout == REDUX_LAYOUT_AXIS;
  const bool has_columns =
      given.layout == REDUX_LAYOUT_COLUMNS || given.layout == REDUX_LAYOUT_AXIS;
  const bool has_segments = given.layout == REDUX_LAYOUT_SEGMENTS;
  const auto check = [&](std::string_view field, auto value, bool is_used) {
    if (value && !is_used) refuse("a shape of layout {} has no {}; leave it 0", name, field);
  };
  check("outer", given.outer, has_rows || has_segments);
  check("length", given.length, given.layout != REDUX_LAYOUT_AXES);
  check("view", given.view, has_segments || given.layout == REDUX_LAYOUT_AXES);
  check("inner", given.inner, has_columns);
  check("outer_stride", given.outer_stride, has_rows);
  check("length_stride", given.length_stride, has_columns);
  check("begins", given.begins, has_segments);
  check("ends", given.ends, has_segments);
  check("offset_dtype", given.offset_dtype, has_segments);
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

redux_view take_view(const redux_view* given) {
  const redux_view view = take_struct(given, first_view_size, "the view");
  if (view.rank > 0) require(view.sizes, "the view's array of sizes");
  if (view.axis_count > 0) require(view.axes, "the view's array of axes");
  return view;
}

PlacedShape take_axes(const redux_view& view, const OpInfo& op) {
  const std::int64_t* second =
      op.operands > 1 && view.second_strides ? view.second_strides : view.strides;
  return canonical_form({{view.sizes, view.rank},
                         {view.axes, view.axis_count},
                         {view.strides, second},
                         view.output_strides,
                         op.operands},
                        op.has_index());
}

// Segments whose elements or offsets are not neighbours have a layout of their own.
void take_steps(const redux_view& view, PlacedShape& segments) {
  auto& [shape, placement] = segments;
  if (view.rank != 1 || view.sizes[0] != shape.length || view.axis_count > 0 ||
      view.output_strides) {
    refuse(
        "the view of segments has one size, which is their length, and no axes or output strides");
  }
  const auto step_in = [](const std::int64_t* strides, std::uint64_t count) -> std::int64_t {
    if (!strides || count <= 1) return 1;
    if (product(*strides < 0 ? -std::uint64_t(*strides) : *strides, count) <= max_size)
      return *strides;
    refuse("a stride of {} is beyond any GPU", *strides);
  };
  placement.length_stride = step_in(view.strides, shape.length);
  placement.offsets.step = step_in(view.second_strides, shape.outer + 1);
  if (placement.length_stride == 1 && placement.offsets.step == 1) return;
  shape.layout = Layout::view_segments;
}

PlacedShape take_segments(const redux_shape& given) {
  PlacedShape segments{{Layout::segments, given.outer, given.length}, {}};
  check_shape(segments.shape);
  if (given.view) take_steps(take_view(given.view), segments);
  if (!given.begins) return segments;

  const DtypeInfo& type =
      info(given.offset_dtype == REDUX_DTYPE_AUTO ? REDUX_DTYPE_I64 : given.offset_dtype);
  if (type.is_float() || type.kind == Kind::record || type.bytes < 4) {
    refuse("offsets cannot be {}; use i32, u32, i64 or u64", type.name);
  }
  kernel::Offsets& offsets = segments.placement.offsets;
  const void* ends =
      given.ends ? given.ends : static_cast<const char*>(given.begins) + offsets.step * type.bytes;
  offsets = {given.begins, ends, kernel::u8(type.bytes), type.kind == Kind::signed_integer,
             offsets.step};
  return segments;
}

}  // namespace

PlacedShape take_shape(const redux_shape* given, const OpInfo& op) {
  const redux_shape taken = take_struct(given, first_shape_size, "the shape");
  refuse_unused_fields(taken);
  if (taken.layout == REDUX_LAYOUT_AXES) return take_axes(take_view(taken.view), op);
  if (taken.layout == REDUX_LAYOUT_SEGMENTS) return take_segments(taken);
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
  const PlacedShape plain = take_shape(given, info(REDUX_OP_SUM));
  const auto& [shape, placement] = plain;
  const std::int64_t along = placement.length_stride_in(shape);
  const std::int64_t outer = placement.outer_stride_in(shape);
  switch (taken.layout) {
    case REDUX_LAYOUT_ROWS: return {{shape.outer, shape.length}, {1}, {outer, 1}};
    case REDUX_LAYOUT_COLUMNS: return {{shape.length, shape.inner}, {0}, {along, 1}};
    case REDUX_LAYOUT_AXIS:
      return {{shape.outer, shape.length, shape.inner}, {1}, {outer, along, 1}};
    case REDUX_LAYOUT_SEGMENTS:
      return {.sizes = {shape.length}, .strides = {along}, .segments = plain};
    default: return {{shape.length}, {0}};
  }
}

}  // namespace redux::core
