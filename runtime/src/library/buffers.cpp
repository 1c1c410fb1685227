#include "runtime/src/library/buffers.hpp"

#include "runtime/src/library/map_operands.hpp"
#include "runtime/src/library/outputs.hpp"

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
}

// A lone result is stored after the last read, and a pitch's padding is never read.
bool overwrites(const Region& output, const Region& operand, const Shape& shape,
                const Placement& placement) {
  if (shape.outputs() == 1 || !output.overlaps(operand)) return false;
  return placement.may_have_element_in(
      shape, (std::max(output.start, operand.start) - operand.start) / operand.width,
      divide_up(output.end - operand.start, operand.width));
}

class Checker {
 public:
  Checker(const Extras& extras, const Plan& plan, const Setting& setting)
      : plan_(plan),
        setting_(setting),
        placement_(extras.placement),
        begins_(offsets_region("array of offsets", placement_.offsets.begins)),
        ends_(offsets_region("array of ends", placement_.offsets.ends)),
        reduction_{.problem = plan.problem, .ddof = extras.ddof, .placement = placement_} {
    if (shape().has_offsets() && !begins_.data)
      refuse("the offsets of {} segments are null", shape().outer);
    reduction_.placement.offsets.begins = begins_.on(setting.target);
    reduction_.placement.offsets.ends = ends_.on(setting.target);
    for (const Region* offsets : {&begins_, &ends_}) keep_from_workspace(*offsets);
  }

  Reduction of_arrays(const redux_buffers& given) && {
    const Problem& problem = plan_.problem;
    check_presence(given, problem);
    const bool is_rounding = problem == state_rounding;
    const Region input("input", given.input, problem.dtype, placement_.operand_extent(shape(), 0));
    const Region other = is_rounding
                             ? Region("state", given.second_input, REDUX_DTYPE_EXACT_STATE, {0, 1})
                             : Region("second input", given.second_input, problem.dtype,
                                      placement_.operand_extent(shape(), 1));
    const OutputRegions outputs(
        {{}, 0, given.value, given.second_output, given.value_dtype, given.second_output_dtype},
        problem, plan_, placement_);
    reduction_.operands = {input.on(setting_.target, placement_.operand_shifts[0]),
                           other.on(setting_.target, placement_.operand_shifts[1])};
    if (is_rounding) reduction_.initial = std::exchange(reduction_.operands[1], nullptr);

    reduction_.outputs = take(outputs);
    for (const Region* read : {&input, &other}) {
      keep_from_workspace(*read);
      for (const Region* output : {&outputs.value, &outputs.second}) {
        if (overwrites(*output, *read, shape(), placement_)) require_apart(*output, *read);
      }
    }
    return std::move(reduction_);
  }

  Reduction of_map(const redux_map& given, const BoundMap& bound) && {
    const MapOperands operands(given, *info(plan_.problem.op).map, bound, setting_.target);
    reduction_.bindings = operands.bindings();
    reduction_.operands[0] = to_pointer(reduction_.bindings.front().bits);

    std::vector<Region> written;
    for (std::size_t j = 0; j < bound.results.size(); ++j) {
      const OutputRegions outputs(given.results[j], bound.results[j], plan_, placement_);
      reduction_.results.push_back(take(outputs));
      for (const Region& earlier : written) {
        require_apart(outputs.value, earlier, placement_);
        require_apart(outputs.second, earlier, placement_);
      }
      written.push_back(outputs.value);
      written.push_back(outputs.second);
    }
    reduction_.outputs = reduction_.results.front();
    for (const Region& read : operands.regions()) {
      keep_from_workspace(read);
      for (const Region& output : written) require_apart(output, read);
    }
    return std::move(reduction_);
  }

 private:
  const Shape& shape() const { return plan_.problem.shape; }

  Region offsets_region(std::string_view name, const void* data) const {
    Extent extent{0, 1};
    extent.add(shape().outer, placement_.offsets.step);
    return {name, data, placement_.offsets.bytes == 4 ? REDUX_DTYPE_I32 : REDUX_DTYPE_I64, extent};
  }

  Reduction::Outputs take(const OutputRegions& outputs) const {
    for (const Region* output : {&outputs.value, &outputs.second}) {
      for (const Region* offsets : {&begins_, &ends_}) require_apart(*output, *offsets);
      keep_from_workspace(*output);
    }
    return outputs.on(setting_, placement_);
  }

  void keep_from_workspace(const Region& array) const {
    if (!setting_.workspace) return;
    require_apart(
        {"workspace", setting_.workspace->memory(), REDUX_DTYPE_U8, {0, Workspace::bytes}}, array);
  }

  const Plan& plan_;
  const Setting& setting_;
  const Placement& placement_;
  const Region begins_;
  const Region ends_;
  Reduction reduction_;
};

}  // namespace

Reduction check_buffers(const redux_buffers& given, const Extras& extras, const Plan& plan,
                        const Setting& setting) {
  Checker checker(extras, plan, setting);
  return given.map ? std::move(checker).of_map(*given.map, extras.map)
                   : std::move(checker).of_arrays(given);
}

}  // namespace redux::core
