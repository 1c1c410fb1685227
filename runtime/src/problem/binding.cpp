#include "runtime/src/problem/binding.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "runtime/src/problem/expression.hpp"
#include "runtime/src/problem/list.hpp"
#include "runtime/src/problem/view.hpp"

namespace redux::core {
namespace {

using std::int64_t;
using std::uint64_t;

// One of the caller's operands, on its way to a place in the map.
struct Operand {
  MapOperand kind;
  BoundOperand bound;
  std::vector<int64_t> strides;  // of an array, along each of the shape's dimensions
  uint64_t bytes = 0;            // that it has, however often it is broadcast
  std::span<const redux_array> list;
};

std::vector<int64_t> strides_of(std::span<const uint64_t> sizes, const int64_t* given) {
  if (given) return {given, given + sizes.size()};
  std::vector<int64_t> strides(sizes.size(), 1);
  for (std::size_t axis = sizes.size(); axis-- > 1;) {
    strides[axis - 1] = int64_t(product(strides[axis], std::max<uint64_t>(sizes[axis], 1)));
  }
  return strides;
}

std::span<const uint64_t> sizes_of(const redux_operand& given, const std::string& name) {
  enforce(limits::dimensions, given.rank);
  if (!given.sizes) refuse("the operand {} has a rank of {}, but no sizes", name, given.rank);
  return {given.sizes, given.rank};
}

std::vector<int64_t> broadcast(const redux_operand& given, const std::string& name,
                               const LogicalShape& shape) {
  if (given.rank == 0) {
    return strides_of(shape.sizes, shape.strides.empty() ? nullptr : shape.strides.data());
  }
  const std::span<const uint64_t> sizes = sizes_of(given, name);
  const std::vector<int64_t> own = strides_of(sizes, given.strides);
  std::vector<int64_t> strides(shape.sizes.size());
  for (std::size_t back = 1; back <= sizes.size(); ++back) {
    const uint64_t size = sizes[sizes.size() - back];
    const bool fits = back <= strides.size() && size == shape.sizes[strides.size() - back];
    if (size == 1 && !fits) continue;
    if (!fits) {
      refuse("the operand {} has the shape {}, which does not broadcast to {}", name,
             fmt::join(sizes, "x"), fmt::join(shape.sizes, "x"));
    }
    strides[strides.size() - back] = own[sizes.size() - back];
  }
  return strides;
}

Extent extent_of(std::span<const uint64_t> sizes, std::span<const int64_t> strides,
                 const std::string& name) {
  if (std::ranges::count(sizes, 0) > 0) return {};
  Extent extent{0, 1};
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    const uint64_t magnitude = strides[axis] < 0 ? -uint64_t(strides[axis]) : strides[axis];
    if (extent.count + product(sizes[axis] - 1, magnitude) > max_size) {
      refuse("the operand {} is beyond any GPU; check its sizes and strides", name);
    }
    extent.add(sizes[axis], strides[axis]);
  }
  return extent;
}

void take_array(Operand& array, const redux_operand& given, const LogicalShape& shape) {
  array.strides = broadcast(given, array.kind.name, shape);
  array.bound.extent = extent_of(shape.sizes, array.strides, array.kind.name);
  array.bytes = info(array.kind.dtype).bytes;
  for (std::size_t axis = 0; axis < shape.sizes.size(); ++axis) {
    if (array.strides[axis] != 0) array.bytes = product(array.bytes, shape.sizes[axis]);
  }
  if (std::ranges::count(array.strides, 0) == std::ssize(array.strides)) {
    array.kind.access = Access::uniform;
  }
}

void take_list(Operand& operand, const redux_operand& given, uint64_t count) {
  if (!given.data) refuse("the list {} is null", operand.kind.name);
  operand.list = {static_cast<const redux_array*>(given.data), count};
  operand.kind.dtype = Arrays{operand.kind.name, operand.list}.dtype();
  operand.bytes = info(operand.kind.dtype).bytes;
}

void take_table(Operand& table, const redux_operand& given) {
  if (given.rank != 1) {
    refuse("the table {} has {} dimensions; flatten it to one", table.kind.name, given.rank);
  }
  table.kind.access = Access::table;
  table.bound.length = sizes_of(given, table.kind.name)[0];
  table.bound.stride = given.strides ? *given.strides : 1;
  table.bound.extent = extent_of({given.sizes, 1}, {&table.bound.stride, 1}, table.kind.name);
}

void take_scalar(MapOperand& scalar) {
  const DtypeInfo& type = info(scalar.dtype);
  if (type.kind == Kind::record || (type.is_float() && type.bytes < 4)) {
    refuse("the scalar {} cannot be {}; pass a float or a double", scalar.name, type.name);
  }
  scalar.access = Access::scalar;
  if (type.id != REDUX_DTYPE_U64)
    scalar.dtype = type.is_float() ? REDUX_DTYPE_F64 : REDUX_DTYPE_I64;
}

Operand take_operand(const redux_operand& given, int place, const LogicalShape& shape) {
  const bool is_bits = given.role == REDUX_ROLE_BITMASK;
  const bool is_mask =
      is_bits || given.role == REDUX_ROLE_MASK || given.role == REDUX_ROLE_MASK_LIST;
  if (!is_mask && !given.name) refuse("operand {} of the map has no name", place);
  if (!is_mask && given.name == mask_name) refuse("no operand can be named where, as the mask is");
  Operand operand{{.name = std::string(is_mask ? mask_name : given.name),
                   .dtype = is_bits ? REDUX_DTYPE_BOOL : given.dtype,
                   .is_bits = is_bits},
                  {place}};
  const bool wants_lists = shape.ragged && shape.ragged->shape.is_list();
  if (is_list(given)) {
    if (!wants_lists)
      refuse("the operand {} is a list, so the call is over joined or each", operand.kind.name);
    take_list(operand, given, shape.ragged->shape.outer);
    return operand;
  }
  if (wants_lists && (is_mask || given.role == REDUX_ROLE_ARRAY)) {
    refuse("the operand {} is one array; beside lists, it must be a list, a scalar or a table",
           operand.kind.name);
  }
  if (operand.kind.dtype == REDUX_DTYPE_AUTO)
    refuse("the operand {} has no dtype", operand.kind.name);
  if (is_mask || given.role == REDUX_ROLE_ARRAY) {
    take_array(operand, given, shape);
  } else if (given.role == REDUX_ROLE_TABLE) {
    take_table(operand, given);
  } else if (given.role == REDUX_ROLE_SCALAR) {
    take_scalar(operand.kind);
  } else if (given.role == REDUX_ROLE_DEVICE_SCALAR) {
    operand.kind.access = Access::device_scalar;
    operand.bound.extent = {0, 1};
  } else {
    refuse("{} is not a valid role", int(given.role));
  }
  return operand;
}

// The array that has the most to read comes first, since its order in memory decides the loops'.
std::vector<Operand> take_operands(const redux_map& given, const LogicalShape& shape) {
  std::vector<Operand> operands;
  operands.reserve(given.operand_count + 1);
  for (std::size_t place = 0; place < given.operand_count; ++place) {
    operands.push_back(take_operand(given.operands[place], int(place), shape));
  }
  const auto can_guide = [](const Operand& operand) { return operand.kind.can_lead(); };
  if (std::ranges::none_of(operands, can_guide)) {
    operands.push_back({counter_operand(), {}, strides_of(shape.sizes, nullptr)});
  }
  std::ranges::sort(operands, {}, [&](const Operand& operand) {
    return std::tuple(!operand.kind.moves(), !can_guide(operand), ~operand.bytes,
                      std::ranges::count(operand.strides, 1) == 0,
                      std::string_view(operand.kind.name));
  });
  return operands;
}

Order order_for(const redux_map& given, Mode mode) {
  const bool reads_index =
      std::ranges::any_of(std::span(given.expressions, given.expression_count),
                          [](const char* text) { return mentions(text, index_name); });
  Order order = reads_index ? Order::indexed : Order::any;
  for (const redux_result& result : std::span(given.results, given.result_count))
    order = std::max(order, core::order_for(result.op, REDUX_DTYPE_AUTO, mode));
  return order;
}

void read_access(Operand& array, int k, const Loops& loops, const Shape& shape) {
  const auto stands_still = [k](const Loop& loop) { return loop.strides[k] == 0; };
  const int64_t stride = array.bound.stride = loops.innermost(shape).strides[k];
  if (array.kind.access == Access::counter) return;
  array.kind.is_per_run = std::ranges::all_of(loops.reduced(), stands_still);
  array.kind.access = stride == 0                                    ? Access::fixed
                      : stride != 1                                  ? Access::spaced
                      : std::ranges::any_of(loops.all, stands_still) ? Access::repeated
                                                                     : Access::dense;
}

View view_of(std::span<const Operand> arrays, const LogicalShape& logical) {
  View view{logical.sizes, logical.axes, {}, logical.output_strides, int(arrays.size())};
  for (int k = 0; k < view.operands; ++k) view.strides.at(k) = arrays[k].strides.data();
  return view;
}

PlacedShape with_access_read(std::span<Operand> arrays, PlacedShape form) {
  for (std::size_t k = 0; k < arrays.size(); ++k) {
    arrays[k].bound.shift = form.placement.operand_shifts.at(k);
    if (form.placement.view) read_access(arrays[k], int(k), *form.placement.view, form.shape);
  }
  return form;
}

// Of segments, only the kernels for spaced elements take spaced offsets.
PlacedShape place_line(std::span<Operand> arrays, PlacedShape line) {
  const Placement& placement = line.placement;
  const bool has_spaced_offsets =
      line.shape.has_offsets() && !placement.is_indexed && placement.offsets.step != 1;
  for (Operand& array : arrays) {
    array.bound.stride = array.strides.front();
    if (array.bound.stride == 1 && !has_spaced_offsets) continue;
    if (array.kind.access == Access::counter) {
      fail(REDUX_ERROR_UNSUPPORTED, "a map with no array along its segments needs dense offsets");
    }
    array.kind.access = Access::spaced;
  }
  return line;
}

PlacedShape place(std::span<Operand> arrays, const LogicalShape& logical, Order kept) {
  const View view = view_of(arrays, logical);
  if (!logical.ragged) return with_access_read(arrays, canonical_form(view, kept));
  PlacedShape form = *logical.ragged;
  if (form.shape.is_list()) return form;
  if (form.shape.layout != Layout::row_segments) return place_line(arrays, form);
  const PlacedShape rows = form_of_segments(view, form.shape.outer);
  form.shape = rows.shape;
  form.placement.view = rows.placement.view;
  return with_access_read(arrays, form);
}

PlacedShape place_lists(std::span<const Operand> operands, std::span<const int> order,
                        Layout layout, Order kept) {
  std::vector<Arrays> lists;
  lists.reserve(order.size());
  for (const int k : order) {
    if (operands[k].list.empty())
      refuse("a map over joined or each needs a list among its operands");
    lists.push_back({operands[k].kind.name, operands[k].list});
  }
  return place_list(layout, lists, kept);
}

// The loops' strides follow the operands into the map's order, and its first leads the loads.
void reorder_loops(PlacedShape& form, const std::vector<int>& order, Order kept) {
  Loops loops = *form.placement.view;
  for (Loop& loop : loops.all) {
    const Loop before = loop;
    for (int k = 0; k < loops.operands; ++k) loop.strides[k] = before.strides[order[k]];
  }
  const Loop& innermost = loops.innermost(form.shape);
  const bool counts_in_order =
      form.shape.is_across() || kept == Order::any || innermost.place_stride == 1;
  form.shape.is_spaced = innermost.strides[0] != 1 || !counts_in_order;
  form.placement.view = std::make_shared<Loops>(std::move(loops));
}

}  // namespace

MapCall bind(const redux_map& given, const LogicalShape& shape, const Problem& options) {
  std::vector<Operand> operands = take_operands(given, shape);
  Map map;
  for (const Operand& operand : operands) map.operands.push_back(operand.kind);
  check_operands(map);

  const std::span arrays = std::span(operands).first(map.moving_operands());
  const Order kept = order_for(given, options.mode);
  PlacedShape form = place(arrays, shape, kept);
  std::ranges::transform(operands, map.operands.begin(), &Operand::kind);
  put_in_order(map.operands);
  BoundMap bound;
  std::vector<int> order;
  for (const MapOperand& placed : map.operands) {
    const auto found = std::ranges::find(operands, placed, &Operand::kind);
    order.push_back(int(found - operands.begin()));
    bound.operands.push_back(found->bound);
  }
  if (form.placement.view) reorder_loops(form, order, kept);
  if (form.shape.is_list()) {
    form = place_lists(operands, std::span(order).first(arrays.size()), form.shape.layout, kept);
  }

  Problem problem = options.at(form.shape);
  bound.results = settle_results(map, given, problem);
  problem.op = define_map(map);
  return {resolve(problem), std::move(form.placement), std::move(bound)};
}

}  // namespace redux::core
