#include "runtime/src/api/shape.hpp"

#include "runtime/src/api/boundary.hpp"

namespace redux::core {
namespace {

constexpr std::size_t first_shape_size = 72;

void refuse_unused_fields(const redux_shape& given) {
  constexpr auto names =
      std::to_array<Named<redux_layout>>({{REDUX_LAYOUT_FLAT, "REDUX_LAYOUT_FLAT"},
                                          {REDUX_LAYOUT_ROWS, "REDUX_LAYOUT_ROWS"},
                                          {REDUX_LAYOUT_COLUMNS, "REDUX_LAYOUT_COLUMNS"},
                                          {REDUX_LAYOUT_AXIS, "REDUX_LAYOUT_AXIS"},
                                          {REDUX_LAYOUT_SEGMENTS, "REDUX_LAYOUT_SEGMENTS"}});
  const std::string_view name = row_of(names, given.layout, "layout").name;
  const bool has_rows = given.layout == REDUX_LAYOUT_ROWS || given.layout == REDUX_LAYOUT_AXIS;
  const bool has_columns =
      given.layout == REDUX_LAYOUT_COLUMNS || given.layout == REDUX_LAYOUT_AXIS;
  const bool has_segments = given.layout == REDUX_LAYOUT_SEGMENTS;
  const auto check = [&](std::string_view field, auto value, bool is_used) {
    if (value && !is_used) refuse("a shape of layout {} has no {}; leave it 0", name, field);
  };
  check("outer", given.outer, has_rows || has_segments);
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

  const Placement placement{given.outer_stride, given.length_stride};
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

PlacedShape take_segments(const redux_shape& given) {
  const Shape shape(Layout::segments, given.outer, given.length);
  check_shape(shape);
  if (!given.begins) return {shape, {}};

  const DtypeInfo& type =
      info(given.offset_dtype == REDUX_DTYPE_AUTO ? REDUX_DTYPE_I64 : given.offset_dtype);
  if (type.is_float() || type.kind == Kind::record || type.bytes < 4) {
    refuse("offsets cannot be {}; use i32, u32, i64 or u64", type.name);
  }
  const void* ends = given.ends ? given.ends : static_cast<const char*>(given.begins) + type.bytes;
  return {
      shape,
      {.offsets = {given.begins, ends, kernel::u8(type.bytes), type.kind == Kind::signed_integer}}};
}

}  // namespace

PlacedShape take_shape(const redux_shape* given) {
  const redux_shape taken = take_struct(given, first_shape_size, "the shape");
  refuse_unused_fields(taken);
  if (taken.layout == REDUX_LAYOUT_SEGMENTS) return take_segments(taken);
  if (taken.layout != REDUX_LAYOUT_FLAT) return take_axis(taken);
  check_shape(taken.length);
  return {taken.length, {}};
}

}  // namespace redux::core
