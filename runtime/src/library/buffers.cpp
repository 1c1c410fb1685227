#include "runtime/src/library/buffers.hpp"

#include "runtime/src/cuda/memory.hpp"

namespace redux::core {
namespace {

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

// A user's operator gives f64 unless a dtype is named, which only a 64-bit integer does not fit.
Dtype resolve_first(const redux_buffers& given, const Plan& plan) {
  if (!given.value) return resolve_value(plan.problem, REDUX_DTYPE_AUTO);
  if (given.value_dtype == REDUX_DTYPE_AUTO && info(plan.problem.op).is_custom()) {
    if (const DtypeInfo& own = info(plan.output_dtypes()[0]); own.digits > 53) {
      refuse("the operator's result is {}, which f64 would round; name the output's dtype",
             own.name);
    }
  }
  return resolve_value(plan.problem, given.value_dtype);
}

Dtype resolve_second(const redux_buffers& given, const Plan& plan, const kernel::Offsets& offsets) {
  const Problem& problem = plan.problem;
  const OpInfo& op = info(problem.op);
  if (!given.second_output) return REDUX_DTYPE_I64;
  if (op.outputs == Outputs::two_values) return resolve_value(problem, given.second_output_dtype);
  if (!op.has_index()) refuse("{} gives no index; pass null", op.name);
  if (op.is_custom() && !plan.kernel.traits.has_index) {
    refuse("the operator gives no index, since its struct has no index(); add one, or pass null");
  }
  if (given.second_output_dtype == REDUX_DTYPE_AUTO) return REDUX_DTYPE_I64;

  const DtypeInfo& type = info(given.second_output_dtype);
  if (type.is_float() || type.kind == Kind::record || type.bytes < 4) {
    refuse("the index cannot be stored as {}; use an integer of 32 or 64 bits", type.name);
  }
  std::uint64_t longest = problem.shape.length;
  if (offsets.bytes == 4) longest = std::min<std::uint64_t>(longest, ~0U >> int{offsets.is_signed});
  // All ones stands for no element.
  if (type.bytes == 4 && longest > (type.id == REDUX_DTYPE_I32 ? 1U << 31 : ~0U)) {
    refuse("an index into {} elements may not fit in {}; use i64", longest, type.name);
  }
  return type.id;
}

// The stretch of memory that one of a call's arrays spans.
struct Region {
  std::string_view name;
  const void* data;  // null if the call has no such array
  Dtype dtype;
  std::uint64_t count;

  CUdeviceptr start() const { return to_address(data); }
  CUdeviceptr end() const { return start() + count * size_of(dtype); }

  bool overlaps(const Region& other) const {
    return data && other.data && start() < other.end() && other.start() < end();
  }

  void* on(const Target& target) const {
    if (!data) return nullptr;
    const DtypeInfo& type = info(dtype);
    if (start() % type.bytes != 0) {
      refuse("the {} ({}) is not aligned to the {} bytes of {}", name, data, type.bytes, type.name);
    }
    return device_pointer(data, end() - start(), name, target.gpu, target.is_captured);
  }
};

void require_apart(const Region& written, const Region& other) {
  if (!written.overlaps(other)) return;
  refuse("the {} ({}) overlaps the {} ({}); give it memory of its own", written.name, written.data,
         other.name, other.data);
}

// A lone result is stored after the last read, and a pitch's padding is never read.
bool overwrites(const Region& output, const Region& input, const Shape& shape,
                const Placement& placement) {
  if (shape.outputs() == 1 || !output.overlaps(input)) return false;
  const std::uint64_t width = size_of(input.dtype);
  const std::uint64_t first = (std::max(output.start(), input.start()) - input.start()) / width;
  return input.start() + placement.next_element(shape, first) * width < output.end();
}

}  // namespace

Buffers check_buffers(const redux_buffers& given, const Placement& placement, const Plan& plan,
                      const CallersWorkspace* workspace, const Target& target) {
  const Problem& problem = plan.problem;
  const Shape& shape = problem.shape;
  check_presence(given, problem);
  const kernel::Offsets& offsets = placement.offsets;
  if (shape.layout == Layout::segments && !offsets.begins) {
    refuse("the offsets of {} segments are null", shape.outer);
  }

  const std::uint64_t extent = placement.extent_of(shape);
  const auto operand = [&](std::string_view name, const void* data) {
    return Region{name, extent > 0 ? data : nullptr, problem.dtype, extent};
  };
  const Region input = operand("input", given.input);
  const Region second_input = problem == state_rounding
                                  ? Region{"state", given.second_input, REDUX_DTYPE_EXACT_STATE, 1}
                                  : operand("second input", given.second_input);
  const Dtype offset = offsets.bytes == 4 ? REDUX_DTYPE_I32 : REDUX_DTYPE_I64;
  const Region begins{"array of offsets", offsets.begins, offset, shape.outer};
  const Region ends{"array of ends", offsets.ends, offset, shape.outer};
  const Region value{"output", given.value, resolve_first(given, plan), shape.outputs()};
  const Region second{"second output", given.second_output, resolve_second(given, plan, offsets),
                      shape.outputs()};

  Buffers buffers{.input = input.on(target),
                  .value = value.on(target),
                  .second = second.on(target),
                  .value_dtype = value.dtype,
                  .second_dtype = second.dtype,
                  .second_input = second_input.on(target),
                  .placement = placement};
  buffers.placement.offsets.begins = begins.on(target);
  buffers.placement.offsets.ends = ends.on(target);

  require_apart(second, value);
  for (const Region* output : {&value, &second}) {
    for (const Region* read : {&begins, &ends}) require_apart(*output, *read);
    for (const Region* read : {&input, &second_input}) {
      if (overwrites(*output, *read, shape, placement)) require_apart(*output, *read);
    }
  }
  if (workspace) {
    const Region scratch{"workspace", workspace->memory(), REDUX_DTYPE_U8, Workspace::bytes};
    for (const Region* array : {&input, &second_input, &begins, &ends, &value, &second}) {
      require_apart(scratch, *array);
    }
  }
  return buffers;
}

}  // namespace redux::core
