#include "runtime/src/api/request.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

#include "runtime/src/api/boundary.hpp"
#include "runtime/src/api/shape.hpp"
#include "runtime/src/cuda/context.hpp"
#include "runtime/src/problem/list.hpp"
#include "runtime/src/system/environment.hpp"

namespace redux::core {
namespace {

constexpr std::size_t first_problem_size = 64;

bool takes_ddof(Op op) { return info(op).is_variance(); }

Mode mode_of(const redux_problem& c) {
  if (c.mode == REDUX_MODE_ALWAYS_REPEATABLE) return REDUX_MODE_REPEATABLE;
  return c.mode == REDUX_MODE_REPEATABLE ? default_mode() : c.mode;
}

Request take_map_problem(const redux_problem& c) {
  const redux_map& map = take_map(c.map);
  if (c.op != 0 || c.dtype != REDUX_DTYPE_AUTO || c.skip_nan != 0) {
    refuse("a map's results name the operators; leave the problem's op, dtype and skip_nan 0");
  }
  if (c.ddof > 0 && std::ranges::none_of(std::span(map.results, map.result_count), takes_ddof,
                                         &redux_result::op)) {
    refuse("no result of the map takes a ddof; only var, std and stats do");
  }
  if (c.up_to) fail(REDUX_ERROR_UNSUPPORTED, "a map's plan has one shape; make a plan for each");
  check_shape(c.size);
  auto [problem, placement, bound] =
      bind(map, c.shape ? take_logical_shape(c.shape) : LogicalShape{{c.size}, {0}},
           {.accumulator = c.accumulator, .mode = mode_of(c), .input = c.input_state});
  return {problem, {double(c.ddof), std::move(placement), std::move(bound)}};
}

const Plan& plan_for(redux_library* library, const Request& request, const Gpu& gpu) {
  if (request.up_to) refuse("up_to is only for a plan; leave it null");
  return library_or_default(library).recent_plan(request.problem, gpu);
}

}  // namespace

Request take_problem(const redux_problem* given, Dtype value) {
  const redux_problem c = take_struct(given, first_problem_size, "the problem");
  if (c.ddof < 0) refuse("ddof is {}; it cannot be negative", c.ddof);
  if (c.shape && c.size != 0) refuse("the problem has both a size and a shape; leave the size 0");
  if (c.map) return take_map_problem(c);
  if (info(c.op).map) refuse("{} is not a valid operator", int(c.op));
  if (c.ddof > 0 && !takes_ddof(c.op)) {
    refuse("{} takes no ddof; only var, std and stats do", info(c.op).name);
  }
  const Op op = c.skip_nan ? skipping_nan(c.op) : c.op;
  const Mode mode = mode_of(c);
  const Order order = order_for(op, c.dtype, mode);
  const auto [shape, placement] =
      c.shape ? take_shape(c.shape, info(op), order) : PlacedShape{c.size, {}};
  const Dtype dtype =
      placement.list && c.dtype == REDUX_DTYPE_AUTO ? placement.list->dtype(0) : c.dtype;
  return {resolve({op, dtype, c.accumulator, mode, c.input_state, shape}, value),
          {double(c.ddof), placement},
          c.up_to,
          order};
}

const redux_map* map_of(const redux_problem* given) {
  check_struct_size(given, first_problem_size, "the problem");
  return given->struct_size >= offsetof(redux_problem, map) + sizeof(void*) ? given->map : nullptr;
}

const redux_map& take_map(const redux_map* given) {
  constexpr std::size_t first_map_size = 56;
  const redux_map map = take_struct(given, first_map_size, "the map");
  if (map.result_count == 0) refuse("the map has no result");
  enforce(limits::map_results, std::max(map.result_count, map.expression_count / 2));
  require(map.results, "the map's array of results");
  if (map.operand_count > 0) require(map.operands, "the map's array of operands");
  for (std::size_t e = 0; e < map.expression_count; ++e) {
    require((&require(map.expressions, "the map's array of expressions"))[e], "an expression");
  }
  return *given;
}

std::string fingerprint_of(const redux_map& map) {
  std::string text =
      fmt::format("{}", fmt::join(std::span(map.expressions, map.expression_count), ";"));
  for (const redux_operand& operand : std::span(map.operands, map.operand_count)) {
    text +=
        fmt::format(";{} {} {} {} {}", operand.name ? operand.name : "", int(operand.dtype),
                    int(operand.role), std::span(operand.sizes, operand.sizes ? operand.rank : 0),
                    std::span(operand.strides, operand.strides ? operand.rank : 0));
  }
  for (const redux_result& result : std::span(map.results, map.result_count)) {
    text += fmt::format(";{} {} {} {} {}", int(result.op), result.skip_nan != 0,
                        result.value != nullptr, int(result.value_dtype),
                        int(result.second_output_dtype));
  }
  return text;
}

const void* any_pointer(const redux_buffers& buffers, const Placement& placement) {
  const auto any_in = [&](const void* list) -> const void* {
    const std::span arrays(static_cast<const redux_array*>(list), placement.list->count());
    const auto found = std::ranges::find_if(arrays, &redux_array::data);
    return found == arrays.end() ? nullptr : found->data;
  };
  if (!buffers.map) {
    if (placement.arrays) return any_in(placement.arrays);
    if (buffers.input) return buffers.input;
    return buffers.value ? buffers.value : buffers.second_output;
  }
  for (const redux_operand& operand :
       std::span(buffers.map->operands, buffers.map->operand_count)) {
    if (is_list(operand)) return any_in(operand.data);
    if (operand.role != REDUX_ROLE_SCALAR && operand.data) return operand.data;
  }
  return buffers.map->results[0].value ? buffers.map->results[0].value
                                       : buffers.map->results[0].second_output;
}

void reduce(redux_library* library, const Request& request, const redux_buffers& buffers,
            CUstream stream) {
  const ContextScope scope(stream, any_pointer(buffers, request.extras.placement));
  plan_for(library, request, scope.gpu())
      .run(buffers, request.extras, buffers.workspace, scope.gpu(), stream);
}

void reduce_to_host(redux_library* library, const Request& request, const redux_buffers& buffers,
                    CUstream stream) {
  const Shape& shape = request.problem.shape;
  const Placement& placement = request.extras.placement;
  if (placement.output_shift != 0 || placement.output_extent(shape).count != shape.outputs()) {
    refuse("results on the host lie side by side; leave the output's strides out");
  }
  const ContextScope scope(stream, any_pointer(buffers, request.extras.placement));
  if (capturing_graph(stream)) {
    fail(REDUX_ERROR_UNSUPPORTED,
         "a result on the host cannot be had under graph capture, where nothing runs yet; reduce "
         "into device memory");
  }
  // A block that has no segment may read the offsets late.
  HostOutputs host(stream, /*may_poll=*/!shape.is_ragged());
  plan_for(library, request, scope.gpu())
      .run(buffers, request.extras, buffers.workspace, scope.gpu(), stream, &host);
  host.deliver();
}

}  // namespace redux::core
