#include "runtime/src/library/buffers.hpp"

#include "runtime/src/cuda/memory.hpp"

namespace redux::core {
namespace {

void check_presence(const redux_buffers& given, const Problem& problem) {
  const OpInfo& op = info(problem.op);
  if (!given.input && problem.size() > 0)
    refuse("the input is null, but the size is {}", problem.size());
  if (op.operands == 2 && !given.second_input && problem.size() > 0) {
    refuse("{} needs a second input", op.name);
  }
  if (op.operands == 1 && given.second_input && problem != state_rounding) {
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
  Region(std::string_view its_name, const void* pointer, Dtype dtype, const Extent& extent)
      : name(its_name),
        data(extent.count > 0 ? pointer : nullptr),
        type(info(dtype)),
        width(size_of(dtype)),
        start(to_address(data) + extent.first * width),
        end(start + extent.count * width) {}

  bool overlaps(const Region& other) const {
    return data && other.data && start < other.end && other.start < end;
  }

  // The GPU's address of the element that lies `shift` from the caller's pointer.
  void* on(const Target& target, std::int64_t shift = 0) const {
    if (!data) return nullptr;
    if (start % type.bytes != 0) {
      refuse("the {} ({}) is not aligned to the {} bytes of {}", name, data, type.bytes, type.name);
    }
    return to_pointer(
        to_address(device_pointer(data, {start, end}, name, target.gpu, target.is_captured)) +
        shift * width);
  }

  std::string_view name;
  const void* data;  // null if the call has no such array
  const DtypeInfo& type;
  std::uint64_t width;
  CUdeviceptr start;
  CUdeviceptr end;
};

void require_apart(const Region& written, const Region& other) {
  if (!written.overlaps(other)) return;
  refuse("the {} ({}) overlaps the {} ({}); give it memory of its own", written.name, written.data,
         other.name, other.data);
}

// A lone result is stored after the last read, and a pitch's padding is never read.
bool overwrites(const Region& output, const Region& operand, const Shape& shape,
                const Placement& placement) {
  if (shape.outputs() == 1 || !output.overlaps(operand)) return false;
  return placement.may_have_element_in(
      shape, (std::max(output.start, operand.start) - operand.start) / operand.width,
      divide_up(output.end - operand.start, operand.width));
}

// As the fields of an array of pairs do.
bool take_turns(const Region& a, const Region& b, const Placement& placement) {
  const std::uint64_t apart = std::max(a.start, b.start) - std::min(a.start, b.start);
  return a.width == b.width && apart % a.width == 0 &&
         apart / a.width % placement.output_spacing() != 0;
}

}  // namespace

Reduction check_buffers(const redux_buffers& given, const Placement& placement, const Plan& plan,
                        const CallersWorkspace* workspace, const Target& target) {
  const Problem& problem = plan.problem;
  const Shape& shape = problem.shape;
  check_presence(given, problem);
  const kernel::Offsets& offsets = placement.offsets;
  if (shape.has_offsets() && !offsets.begins)
    refuse("the offsets of {} segments are null", shape.outer);

  const bool is_rounding = problem == state_rounding;
  const Region input("input", given.input, problem.dtype, placement.operand_extent(shape, 0));
  const Region other = is_rounding
                           ? Region("state", given.second_input, REDUX_DTYPE_EXACT_STATE, {0, 1})
                           : Region("second input", given.second_input, problem.dtype,
                                    placement.operand_extent(shape, 1));
  const Dtype offset = offsets.bytes == 4 ? REDUX_DTYPE_I32 : REDUX_DTYPE_I64;
  Extent of_offsets{0, 1};
  of_offsets.add(shape.outer, offsets.step);
  const Region begins("array of offsets", offsets.begins, offset, of_offsets);
  const Region ends("array of ends", offsets.ends, offset, of_offsets);
  const Extent of_outputs = placement.output_extent(shape);
  const Region value("output", given.value, resolve_first(given, plan), of_outputs);
  const Region second("second output", given.second_output, resolve_second(given, plan, offsets),
                      of_outputs);

  Reduction reduction{.problem = problem,
                      .operands = {input.on(target, placement.operand_shifts[0]),
                                   other.on(target, placement.operand_shifts[1])},
                      .outputs = {{{value.on(target, placement.output_shift), value.type.id},
                                   {second.on(target, placement.output_shift), second.type.id}}},
                      .placement = placement};
  if (is_rounding) reduction.initial = std::exchange(reduction.operands[1], nullptr);
  reduction.placement.offsets.begins = begins.on(target);
  reduction.placement.offsets.ends = ends.on(target);

  if (second.overlaps(value) && !take_turns(value, second, placement)) require_apart(second, value);
  for (const Region* output : {&value, &second}) {
    for (const Region* read : {&begins, &ends}) require_apart(*output, *read);
    for (const Region* read : {&input, &other}) {
      if (overwrites(*output, *read, shape, placement)) require_apart(*output, *read);
    }
  }
  if (workspace) {
    const Region scratch("workspace", workspace->memory(), REDUX_DTYPE_U8, {0, Workspace::bytes});
    for (const Region* array : {&input, &other, &begins, &ends, &value, &second})
      require_apart(scratch, *array);
  }
  return reduction;
}

}  // namespace redux::core
