#include "runtime/src/model/policy.hpp"

namespace redux::core {
namespace {

std::string family_flags(const Problem& problem) {
  const std::optional<OperatorSource> source = source_of(problem.op);
  return fmt::format("{} {} --dtypes {}{}", source ? "--op-file" : "--ops",
                     source ? source->file : info(problem.op).name, dtype_label(problem),
                     problem.mode == REDUX_MODE_EXACT ? " --mode exact" : "");
}

std::string shape_flag(const Shape& shape) {
  if (shape.layout == Layout::flat) return "--sizes " + shape_label(shape);
  if (shape.layout == Layout::segments) return "--" + shape_label(shape);
  return fmt::format("--shapes '{}'", shape_label(shape));
}

}  // namespace

bool Policy::accepts(const Choice& choice, const Shape& shape) const {
  if (demand == REDUX_DEMAND_ANY || shape.is_empty()) return true;
  return choice.match <=
         (demand == REDUX_DEMAND_SAME_SHAPE ? REDUX_MATCH_SAME_SHAPE : REDUX_MATCH_NEAREST_SHAPE);
}

Choice Policy::choose(const Lookup& lookup, const Shape& shape, const IsBarred& is_barred) const {
  const bool may_yield = demand == REDUX_DEMAND_ANY;
  const Choice choice = lookup.choose(shape, is_barred, may_yield);
  return accepts(choice, shape) ? choice : lookup.choose(shape, {}, may_yield);
}

void fail_demand(Demand demand, const Problem& problem, const Device& device,
                 std::string_view reason) {
  fail(REDUX_ERROR_NOT_TUNED, "{} has no {} match on the {}: {}; tune it there with `{}`",
       describe(problem), info(demand).name, device.name, reason, command_to_tune(problem));
}

std::string command_to_tune(const Problem& problem) {
  return fmt::format("redux-tune {} {}{}", family_flags(problem), shape_flag(problem.shape),
                     problem.input == REDUX_INPUT_COLD
                         ? ""
                         : fmt::format(" --input {}", info(problem.input).name));
}

std::string command_to_compile(const Problem& problem, int arch) {
  const std::string_view layout = info(problem.shape.layout).name;
  const bool is_flat = problem.shape.layout == Layout::flat;
  return fmt::format("redux-tune export {}{} --arch sm_{} -o {}-{}{}{}.redux",
                     family_flags(problem), is_flat ? "" : fmt::format(" --layouts {}", layout),
                     arch, info(problem.op).name, info(problem.dtype).name,
                     problem.mode == REDUX_MODE_EXACT ? "-exact" : "",
                     is_flat ? "" : fmt::format("-{}", layout));
}

}  // namespace redux::core
