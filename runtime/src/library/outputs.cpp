#include "runtime/src/library/outputs.hpp"

namespace redux::core {
namespace {

// A user's operator gives f64 unless a dtype is named, which only a 64-bit integer does not fit.
Dtype resolve_first(const redux_result& given, const Problem& problem, const Plan& plan) {
  if (!given.value) return resolve_value(problem, REDUX_DTYPE_AUTO);
  if (given.value_dtype == REDUX_DTYPE_AUTO && info(problem.op).is_custom()) {
    if (!has_traits(plan.problem.op)) refuse("among several results, name each output's dtype");
    if (const DtypeInfo& own = info(plan.output_dtypes()[0]); own.digits > 53) {
      refuse("the operator's result is {}, which f64 would round; name the output's dtype",
             own.name);
    }
  }
  return resolve_value(problem, given.value_dtype);
}

Dtype resolve_second(const redux_result& given, const Problem& problem, const Plan& plan,
                     const Placement& placement) {
  const OpInfo& op = info(problem.op);
  if (!given.second_output) return REDUX_DTYPE_I64;
  if (op.outputs == Outputs::two_values) return resolve_value(problem, given.second_output_dtype);
  if (!op.has_index()) refuse("{} gives no index; pass null", op.name);
  if (has_traits(plan.problem.op) && !plan.kernel.traits.has_index) {
    refuse("the operator gives no index, since its struct has no index(); add one, or pass null");
  }
  if (given.second_output_dtype == REDUX_DTYPE_AUTO) return REDUX_DTYPE_I64;

  const DtypeInfo& type = info(given.second_output_dtype);
  if (type.is_float() || type.kind == Kind::record || type.bytes < 4) {
    refuse("the index cannot be stored as {}; use an integer of 32 or 64 bits", type.name);
  }
  std::uint64_t longest = problem.shape.length;
  const kernel::Offsets& offsets = placement.offsets;
  if (problem.shape.has_offsets() && !placement.is_indexed && offsets.bytes == 4)
    longest = std::min<std::uint64_t>(longest, ~0U >> int{offsets.is_signed});
  // All ones stands for no element.
  if (type.bytes == 4 && longest > (type.id == REDUX_DTYPE_I32 ? 1U << 31 : ~0U)) {
    refuse("an index into {} elements may not fit in {}; use i64", longest, type.name);
  }
  return type.id;
}

}  // namespace

OutputRegions::OutputRegions(const redux_result& given, const Problem& plain, const Plan& plan,
                             const Placement& placement)
    : value("output", given.value, resolve_first(given, plain, plan),
            placement.output_extent(plan.problem.shape)),
      second("second output", given.second_output, resolve_second(given, plain, plan, placement),
             placement.output_extent(plan.problem.shape)) {
  if (!given.value && !given.second_output && plan.problem.shape.outputs() > 0)
    refuse("the output is null");
  require_apart(second, value, placement);
}

Reduction::Outputs OutputRegions::on(const Setting& setting, const Placement& placement) const {
  return {{{output_address(value, setting, placement.output_shift), value.type.id},
           {output_address(second, setting, placement.output_shift), second.type.id}}};
}

void* output_address(const Region& output, const Setting& setting, std::int64_t shift) {
  if (!setting.host || !output.data) return output.on(setting.target, shift);
  return setting.host->stand_in_for(const_cast<void*>(output.data), output.end - output.start,
                                    output.type.bytes);
}

void require_apart(const Region& output, const Region& other, const Placement& placement) {
  if (!output.overlaps(other)) return;
  const std::uint64_t apart =
      std::max(output.start, other.start) - std::min(output.start, other.start);
  const bool take_turns = output.width == other.width && apart % output.width == 0 &&
                          apart / output.width % placement.output_spacing() != 0;
  if (!take_turns) require_apart(output, other);
}

}  // namespace redux::core
