#include "runtime/src/library/buffers.hpp"

#include "runtime/src/library/cut_regions.hpp"
#include "runtime/src/library/map_operands.hpp"
#include "runtime/src/library/outputs.hpp"
#include "runtime/src/problem/list.hpp"

namespace redux::core {
namespace {

void check_presence(const redux_buffers& given, const Problem& problem) {
  const OpInfo& op = info(problem.op);
  if (!given.input && problem.size() > 0)
    refuse("the input is null, but the size is {}", problem.size());
  if (op.operands == 2 && !given.second_input && problem.size() > 0) {
    refuse("{} needs a second input", op.name);
  }
  if (op.operands == 1 && given.second_input && problem != rounding_of(state_of(problem))) {
    refuse("{} takes only one input", op.name);
  }
}

// A lone result is stored after the last read, and a pitch's padding is never read.
bool overwrites(const Region& output, const Region& operand, const Shape& shape,
                const Placement& placement) {
  if ((shape.outputs() == 1 && !shape.has_keys()) || !output.overlaps(operand)) return false;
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
        reduction_{.problem = plan.problem, .ddof = extras.ddof, .placement = placement_} {
    if (!shape().is_ragged() || shape().is_list()) return;
    const CutRegions& cuts = cuts_.emplace(shape(), placement_);
    cuts.point(reduction_.placement, setting);
    if (shape().has_keys()) setting_.host = nullptr;  // only their count goes there
    for (const Region& read : cuts.read()) keep_from_workspace(read);
    for (const Region& written : cuts.written()) {
      keep_from_workspace(written);
      for (const Region& read : cuts.read()) require_apart(written, read);
      for (const Region& other : cuts.written()) {
        if (&other < &written) require_apart(written, other);
      }
    }
  }

  Reduction of_list(const redux_buffers& given) && {
    if (!placement_.arrays)
      refuse("the list's arrays are null; give them in the shape of each call or run");
    if (given.input || given.second_input)
      refuse("a list's arrays are in its shape; leave the inputs null");
    const OutputRegions outputs = outputs_in(given);
    reduction_.outputs = take(outputs);
    const List& list = *placement_.list;
    for (int k = 0; k < list.operands(); ++k) {
      if (list.dtype(k) != plan_.problem.dtype) {
        refuse("the list is of {}, but the problem's dtype is {}", info(list.dtype(k)).name,
               info(plan_.problem.dtype).name);
      }
      take_list({k == 0 ? "the list" : "the second list",
                 {placement_.arrays + k * list.count(), list.count()}},
                k, std::array{outputs.value, outputs.second});
    }
    return std::move(reduction_);
  }

  Reduction of_arrays(const redux_buffers& given) && {
    const Problem& problem = plan_.problem;
    check_presence(given, problem);
    const bool is_rounding = problem == rounding_of(state_of(problem));
    const Region input("input", given.input, problem.dtype, placement_.operand_extent(shape(), 0));
    const Region other = is_rounding
                             ? Region("state", given.second_input, state_of(problem), {0, 1})
                             : Region("second input", given.second_input, problem.dtype,
                                      placement_.operand_extent(shape(), 1));
    const OutputRegions outputs = outputs_in(given);
    reduction_.operands = {input.on(setting_.target, placement_.operand_shifts[0]),
                           other.on(setting_.target, placement_.operand_shifts[1])};
    if (is_rounding) reduction_.initial = std::exchange(reduction_.operands[1], nullptr);

    reduction_.outputs = take(outputs);
    for (const Region* read : {&input, &other}) {
      keep_unwritten(*read);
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
      keep_unwritten(read);
      for (const Region& output : written) require_apart(output, read);
    }
    const List* list = placement_.list.get();
    for (int k = 0; list && k < list->operands(); ++k) {
      const auto* arrays =
          static_cast<const redux_array*>(given.operands[bound.operands[k].given].data);
      take_list({info(plan_.problem.op).map->operands[k].name, {arrays, list->count()}}, k,
                written);
    }
    return std::move(reduction_);
  }

 private:
  const Shape& shape() const { return plan_.problem.shape; }

  OutputRegions outputs_in(const redux_buffers& given) const {
    return {{{}, 0, given.value, given.second_output, given.value_dtype, given.second_output_dtype},
            plan_.problem,
            plan_,
            placement_};
  }

  Reduction::Outputs take(const OutputRegions& outputs) const {
    for (const Region* output : {&outputs.value, &outputs.second}) {
      if (cuts_) {
        for (const Region& read : cuts_->read()) require_apart(*output, read);
      }
      keep_unwritten(*output);
    }
    return outputs.on(setting_, placement_);
  }

  void take_list(const Arrays& arrays, int operand, std::span<const Region> written) {
    const List& list = *placement_.list;
    reduction_.listed.resize(list.count() * list.operands());
    AddressRange last_seen{};
    for (std::size_t item = 0; item < list.count(); ++item) try {
        const auto& [extent, shift, dtype] = list.place(item, operand);
        const Region array("array", arrays.all[item].data, dtype, extent);
        if (!array.data && extent.count > 0) refuse("the array is null");
        keep_from_workspace(array);
        for (const Region& output : written) require_apart(output, array);
        reduction_.listed[item * list.operands() + operand] =
            array.on(setting_.target, shift, &last_seen);
      } catch (const Error& error) {
        throw Error(error.status(), fmt::format("{}: {}", arrays.label(item), error.what()));
      }
  }

  // By all but the results.
  void keep_unwritten(const Region& array) const {
    keep_from_workspace(array);
    if (!cuts_) return;
    for (const Region& written : cuts_->written()) require_apart(written, array);
  }

  void keep_from_workspace(const Region& array) const {
    if (!setting_.workspace) return;
    require_apart(
        {"workspace", setting_.workspace->memory(), REDUX_DTYPE_U8, {0, Workspace::bytes}}, array);
  }

  const Plan& plan_;
  Setting setting_;
  const Placement& placement_;
  std::optional<CutRegions> cuts_;
  Reduction reduction_;
};

}  // namespace

Reduction check_buffers(const redux_buffers& given, const Extras& extras, const Plan& plan,
                        const Setting& setting) {
  Checker checker(extras, plan, setting);
  if (given.map) return std::move(checker).of_map(*given.map, extras.map);
  return plan.problem.shape.is_list() ? std::move(checker).of_list(given)
                                      : std::move(checker).of_arrays(given);
}

}  // namespace redux::core
