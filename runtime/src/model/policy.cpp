#include "runtime/src/model/policy.hpp"

namespace redux::core {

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
      "redux-tune --ops {} --dtypes {} --sizes {}{}", info(problem.op).name, dtype_label(problem),
      size_label(problem.size),
      problem.input == REDUX_COLD ? "" : fmt::format(" --input {}", info(problem.input).name));
}

std::string command_to_compile(const Problem& problem, int arch) {
  return fmt::format("redux-tune export --ops {0} --dtypes {1} --arch sm_{2} -o {0}-{3}.redux",
                     info(problem.op).name, dtype_label(problem), arch, info(problem.dtype).name);
}

}  // namespace redux::core
