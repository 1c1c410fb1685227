#include "runtime/src/api/ragged_shape.hpp"

#include <algorithm>

#include "runtime/src/api/boundary.hpp"
#include "runtime/src/problem/list.hpp"
#include "runtime/src/problem/view.hpp"

namespace redux::core {
namespace {

using std::int64_t;
using std::uint64_t;

const DtypeInfo& integer_type(Dtype given, std::string_view what, int least_bytes) {
  const DtypeInfo& type = info(given == REDUX_DTYPE_AUTO ? REDUX_DTYPE_I64 : given);
  if (type.is_float() || type.kind == Kind::record || type.id == REDUX_DTYPE_BOOL ||
      type.bytes < least_bytes) {
    refuse("{} cannot be {}; use {}", what, type.name,
           least_bytes == 1 ? "integers" : "i32, u32, i64 or u64");
  }
  return type;
}

int64_t step_in(const int64_t* strides, uint64_t count) {
  if (!strides || count <= 1) return 1;
  if (product(*strides < 0 ? -uint64_t(*strides) : *strides, count) <= max_size) return *strides;
  refuse("a stride of {} is beyond any GPU", *strides);
}

// The array whose first dimension is cut, as its caller sees it. It has no `ragged` yet.
LogicalShape array_of(const redux_shape& given) {
  if (!given.view) {
    if (given.inner == 0) return {{given.length}, {0}, {1}};
    const uint64_t pitch = given.length_stride > 0 ? given.length_stride : given.inner;
    if (pitch < given.inner)
      refuse("a pitch of {} is shorter than the {} elements of a row", pitch, given.inner);
    return {{given.length, given.inner}, {0}, {int64_t(std::min(pitch, max_size + 1)), 1}};
  }
  const redux_view view = take_view(given.view);
  enforce(limits::dimensions, view.rank);
  if (view.rank == 0 || view.sizes[0] != given.length || view.axis_count > 0 ||
      view.output_strides) {
    refuse(
        "the view of segments has their length as its first size, and no axes or output strides");
  }
  return {{view.sizes, view.sizes + view.rank},
          {0},
          {view.strides, view.strides + (view.strides ? view.rank : 0)}};
}

PlacedShape take_cut(const redux_shape& given, const LogicalShape& array, int operands) {
  check_shape({Layout::segments, given.outer, given.length});
  const int64_t* strides = array.strides.empty() ? nullptr : array.strides.data();
  PlacedShape form = form_of_segments(
      {array.sizes, array.axes, {strides, strides}, nullptr, operands}, given.outer);
  auto& [shape, placement] = form;
  check_shape(shape);
  const bool has_offsets = given.layout == REDUX_LAYOUT_SEGMENTS;
  placement.offsets.step = step_in(given.view ? given.view->second_strides : nullptr,
                                   has_offsets ? shape.outer + 1 : shape.length);
  point_at_cuts(placement, given);

  const bool is_spaced = placement.length_stride_in(shape) != 1;
  if (given.layout == REDUX_LAYOUT_KEYS) {
    if (shape.is_across() || is_spaced) {
      refuse(
          "the values of a reduction by key are neighbours, one for each key; for others, use a "
          "map");
    }
    shape = {Layout::keys, std::min(shape.outer, shape.length), shape.length};
  } else if (!shape.is_across() && (is_spaced || (has_offsets && placement.offsets.step != 1))) {
    shape.layout = Layout::view_segments;
  }
  return form;
}

PlacedShape take_list(const redux_shape& given, const OpInfo& op, Order order) {
  enforce(limits::list_arrays, given.outer);
  if (given.outer == 0) refuse("the list is empty; it needs an array, which may have no elements");
  const Layout layout = given.layout == REDUX_LAYOUT_EACH ? Layout::each : Layout::list;
  if (!given.arrays) return {{layout, given.outer, given.length}, {}};
  const std::array<Arrays, kernel::max_inputs> lists = {
      {{"the list", {given.arrays, given.outer}},
       {"the second list", {given.arrays + given.outer, given.outer * (op.operands - 1)}}}};
  PlacedShape form = place_list(layout, std::span(lists).first(op.operands), order);
  form.placement.arrays = given.arrays;
  return form;
}

}  // namespace

PlacedShape take_ragged(const redux_shape& given, const OpInfo& op, Order order) {
  return is_list(given) ? take_list(given, op, order)
                        : take_cut(given, array_of(given), op.operands);
}

LogicalShape take_logical_ragged(const redux_shape& given) {
  if (is_list(given)) {
    if (given.arrays) refuse("a map has its own lists; leave the shape's arrays null");
    return {.ragged = take_list(given, info(REDUX_OP_SUM), Order::any)};
  }
  LogicalShape array = array_of(given);
  array.ragged = take_cut(given, array, 1);
  return array;
}

void point_at_cuts(Placement& placement, const redux_shape& given) {
  const bool has_keys = given.layout == REDUX_LAYOUT_KEYS;
  placement.is_indexed = given.layout == REDUX_LAYOUT_INDEXED;
  placement.index_fault = given.fault;
  placement.keys = {given.unique_keys, given.run_count,
                    integer_type(given.run_count_dtype, "the count of runs", 4).id};
  const DtypeInfo& type = integer_type(given.offset_dtype,
                                       has_keys               ? "keys"
                                       : placement.is_indexed ? "an index"
                                                              : "offsets",
                                       has_keys ? 1 : 4);
  kernel::Offsets& offsets = placement.offsets;
  const void* ends = given.ends || !given.begins
                         ? given.ends
                         : static_cast<const char*>(given.begins) + offsets.step * type.bytes;
  offsets = {given.keys ? given.keys : given.begins, ends, kernel::u8(type.bytes),
             type.kind == Kind::signed_integer, offsets.step};
}

}  // namespace redux::core
