#include "runtime/src/jit/operator_source.hpp"

#include <algorithm>

namespace redux::core {
namespace {

// With a file's name that can stand in a #line.
OperatorSource users_source(Op op) {
  std::optional<OperatorSource> source = source_of(op);
  if (!source) {
    fail(REDUX_ERROR_NO_KERNEL, "the source of {} is not known; give it with --op-file",
         info(op).name);
  }
  std::ranges::replace_if(
      source->file, [](char c) { return c == '"' || c == '\\' || c == '\n'; }, '?');
  return *source;
}

std::string template_of(const Problem& problem) {
  const OpInfo& op = info(problem.op);
  const bool is_portable =
      problem.mode == REDUX_MODE_INVARIANT && op.arithmetic == Arithmetic::exponentials;
  return fmt::format("{}{}",
                     problem.mode == REDUX_MODE_EXACT ? "Exact"
                     : is_portable                    ? "Portable"
                                                      : "",
                     op.kernel_template);
}

// With what templates/tree/ops.cuh must add to it.
std::string fitted_to_mode(const std::string& type, const Problem& problem) {
  const OpInfo& op = info(problem.op);
  if (problem.mode != REDUX_MODE_INVARIANT || !problem.is_order_sensitive()) return type;
  if (op.is_custom()) return fmt::format("UserTree<{}>", type);
  if (op.is_variance()) return fmt::format("Flagged<{}>", type);
  return op.arithmetic == Arithmetic::sums ? fmt::format("TreeSum<{}>", type) : type;
}

std::string built_in_type(const Problem& problem) {
  const OpInfo& op = info(problem.op);
  const DtypeInfo& element = info(problem.dtype);
  const bool is_widened = !element.widened_type.empty();
  std::string type = fmt::format("{}<{}, {}, {}>", template_of(problem),
                                 is_widened ? element.widened_type : element.kernel_type,
                                 info(problem.accumulator).kernel_type, op.skips_nan);
  if (!is_widened) return type;
  if (op.operands == 1) return fmt::format("Widened<{}, {}>", element.kernel_type, type);
  return fmt::format("Widened<Zip<{}, {}>, {}>", element.kernel_type, op.operands, type);
}

}  // namespace

// #line makes the compiler's messages point into the user's file. Each operator has a namespace of
// its own, since one map may have several.
std::string operator_definition(Op op) {
  const std::string header = fmt::format("#include \"templates/ops/{}\"\n", info(op).header);
  if (!info(op).is_custom()) return "#include \"templates/ops/mapped.cuh\"\n" + header;
  const auto [file, text] = users_source(op);
  return fmt::format("{}namespace user::{} {{\n#line 1 \"{}\"\n{}\n}}\n", header, info(op).name,
                     file, text);
}

std::string operator_alias(std::string_view alias, const Problem& problem) {
  const OpInfo& op = info(problem.op);
  if (!op.is_custom())
    return fmt::format("using {} = {};\n", alias, fitted_to_mode(built_in_type(problem), problem));
  const std::string type =
      fmt::format("UserOperator<{0}, decltype(instance_of<{0}, user::{1}::Operator>())>",
                  info(problem.dtype).kernel_type, op.name);
  return fmt::format("#line 1 \"the use of {}\"\nusing {} = {};\n", users_source(problem.op).file,
                     alias, fitted_to_mode(type, problem));
}

std::string operator_facts(std::string_view alias, const Problem& problem) {
  if (info(problem.op).is_custom()) {
    return fmt::format("__constant__ OperatorTraits operator_traits = {}::traits();\n", alias);
  }
  return fmt::format(problem.mode == REDUX_MODE_EXACT
                         ? fmt::runtime("static_assert(8 * {}::words == {});\n")
                         : fmt::runtime("static_assert(sizeof({}::Accumulator) == {});\n"),
                     alias, problem.partial_bytes());
}

}  // namespace redux::core
