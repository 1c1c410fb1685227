#include "runtime/src/launch/buffers.hpp"

#include "runtime/src/cuda/memory.hpp"

namespace redux::core {
namespace {

Dtype resolve_second(const redux_buffers& given, const Problem& problem,
                     const kernel::Offsets& offsets) {
  const OpInfo& op = info(problem.op);
  if (!given.second_output) return REDUX_DTYPE_I64;
  if (op.outputs == Outputs::two_values) return resolve_value(problem, given.second_output_dtype);
  if (!op.has_index()) refuse("{} gives no index; pass null", op.name);

  const Dtype dtype =
      given.second_output_dtype == REDUX_DTYPE_AUTO ? REDUX_DTYPE_I64 : given.second_output_dtype;
  if (dtype != REDUX_DTYPE_I64 && dtype != REDUX_DTYPE_I32) {
    refuse("the index cannot be stored as {}; use i64 or i32", info(dtype).name);
  }
  const bool has_i32_offsets = offsets.bytes == 4 && offsets.is_signed;
  if (dtype == REDUX_DTYPE_I32 && !has_i32_offsets &&
      problem.shape.length > std::uint64_t{1} << 31) {
    refuse("an index into {} elements may not fit in i32; use i64", problem.shape.length);
  }
  return dtype;
}

void check_presence(const redux_buffers& given, const Problem& problem) {
  const OpInfo& op = info(problem.op);
  if (!given.input && problem.size() > 0)
    refuse("the input is null, but the size is {}", problem.size());
  if (op.inputs == 2 && !given.second_input && problem.size() > 0) {
    refuse("{} needs a second input", op.name);
  }
  if (op.inputs == 1 && given.second_input && problem != state_rounding) {
    refuse("{} takes only one input", op.name);
  }
  if (!given.value && !given.second_output) refuse("the output is null");
}

}  // namespace

Buffers check_buffers(const redux_buffers& given, const Placement& placement,
                      const Problem& problem, const Target& target) {
  check_presence(given, problem);
  const Dtype value_dtype =
      resolve_value(problem, given.value ? given.value_dtype : REDUX_DTYPE_AUTO);
  const Dtype second_dtype = resolve_second(given, problem, placement.offsets);

  const auto reach = [&](const void* data, Dtype dtype, std::string_view what) -> void* {
    if (!data) return nullptr;
    if (to_address(data) % info(dtype).bytes != 0) {
      refuse("the {} ({}) is not aligned to the {} bytes of {}", what, data, info(dtype).bytes,
             info(dtype).name);
    }
    return device_pointer(data, what, target.gpu, target.is_captured);
  };
  Placement reached = placement;
  if (kernel::Offsets& offsets = reached.offsets; problem.shape.layout == Layout::segments) {
    if (!offsets.begins) refuse("the offsets of {} segments are null", problem.shape.outer);
    const Dtype width = offsets.bytes == 4 ? REDUX_DTYPE_I32 : REDUX_DTYPE_I64;
    offsets.begins = reach(offsets.begins, width, "array of offsets");
    offsets.ends = reach(offsets.ends, width, "array of ends");
  }
  const bool is_read = problem.size() > 0;
  return {.input = is_read ? reach(given.input, problem.dtype, "input") : nullptr,
          .value = reach(given.value, value_dtype, "output"),
          .second = reach(given.second_output, second_dtype, "second output"),
          .value_dtype = value_dtype,
          .second_dtype = second_dtype,
          .second_input = is_read || problem == state_rounding
                              ? reach(given.second_input, problem.dtype, "second input")
                              : nullptr,
          .placement = reached};
}

}  // namespace redux::core
