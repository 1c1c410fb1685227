#include "runtime/src/model/policy.hpp"

namespace redux::core {
namespace {

std::string family_flags(const Problem& problem) {
  const std::optional<OperatorSource> source = source_of(problem.op);
  return fmt::format("{} {} --dtypes {}{}", source ? "--op-file" : "--ops",
                     source ? source->file : info(problem.op).name, dtype_label(problem),
                     problem.mode == REDUX_EXACT ? " --mode exact" : "");
}

}  // namespace

bool Policy::accepts(const Choice& choice, std::uint64_t size) const {
  if (demand == REDUX_DEMAND_ANY || size == 0) return true;  // no elements cannot be tuned
  return choice.match <=
         (demand == REDUX_DEMAND_EXACT ? REDUX_MATCH_EXACT : REDUX_MATCH_NEAREST_SIZE);
}

Choice Policy::choose(const Lookup& lookup, std::uint64_t size, const IsBarred& is_barred) const {
  const Choice choice = lookup.choose(size, is_barred);
  return accepts(choice, size) ? choice : lookup.choose(size);
}

std::string command_to_tune(const Problem& problem) {
  return fmt::format(
      "redux-tune {} --sizes {}{}", family_flags(problem), size_label(problem.size),
      problem.input == REDUX_COLD ? "" : fmt::format(" --input {}", info(problem.input).name));
}

std::string command_to_compile(const Problem& problem, int arch) {
  return fmt::format("redux-tune export {} --arch sm_{} -o {}-{}{}.redux", family_flags(problem),
                     arch, info(problem.op).name, info(problem.dtype).name,
                     problem.mode == REDUX_EXACT ? "-exact" : "");
}

}  // namespace redux::core
