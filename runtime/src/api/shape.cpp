#include "runtime/src/api/shape.hpp"

#include "runtime/src/api/boundary.hpp"

namespace redux::core {
namespace {

constexpr std::size_t first_shape_size = 72;

PlacedShape take_axis(const redux_shape& given) {
  Shape shape = axis_shape(given.outer, given.length, given.inner);
  if (given.length_stride > 1) shape.layout = Layout::columns;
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

  const DtypeInfo& type = info(given.offset_dtype == REDUX_AUTO ? REDUX_I64 : given.offset_dtype);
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
  if (taken.layout == REDUX_AXIS) return take_axis(taken);
  if (taken.layout == REDUX_SEGMENTS) return take_segments(taken);
  if (taken.layout != REDUX_FLAT) refuse("{} is not a valid layout", int(taken.layout));
  check_shape(taken.length);
  return {taken.length, {}};
}

}  // namespace redux::core
