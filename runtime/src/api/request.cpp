#include "runtime/src/api/request.hpp"

#include "runtime/src/api/boundary.hpp"
#include "runtime/src/api/shape.hpp"
#include "runtime/src/cuda/context.hpp"

namespace redux::core {

Request take_problem(const redux_problem* given, Dtype value) {
  constexpr std::size_t first_problem_size = 64;
  const redux_problem c = take_struct(given, first_problem_size, "the problem");
  if (c.ddof < 0) refuse("ddof is {}; it cannot be negative", c.ddof);
  if (c.ddof > 0 && info(c.op).header != info(REDUX_OP_VAR).header) {
    refuse("{} takes no ddof; only var, std and stats do", info(c.op).name);
  }
  const Op op = c.skip_nan ? skipping_nan(c.op) : c.op;
  if (c.shape && c.size != 0) refuse("the problem has both a size and a shape; leave the size 0");
  const auto [shape, placement] = c.shape ? take_shape(c.shape, info(op)) : PlacedShape{c.size, {}};
  return {resolve({op, c.dtype, c.accumulator, c.mode, c.input_state, shape}, value),
          {unsigned(c.ddof), placement},
          c.up_to};
}

void reduce(redux_library* library, const Request& request, const redux_buffers& buffers,
            CUstream stream) {
  if (request.up_to) refuse("up_to is only for a plan; leave it null");
  const ContextScope scope(stream, any_pointer(buffers));
  library_or_default(library)
      .recent_plan(request.problem, scope.gpu())
      .run(buffers, request.extras, buffers.workspace, scope.gpu(), stream);
}

}  // namespace redux::core
