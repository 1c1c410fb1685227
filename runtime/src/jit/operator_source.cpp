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

std::string built_in_type(const Problem& problem) {
  const OpInfo& op = info(problem.op);
  const DtypeInfo& element = info(problem.dtype);
  const bool is_widened = !element.widened_type.empty();
  std::string type = fmt::format("{}<{}, {}, {}>",
                                 problem.mode == REDUX_MODE_EXACT ? "ExactSum" : op.kernel_template,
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
  if (!op.is_custom()) return fmt::format("using {} = {};\n", alias, built_in_type(problem));
  return fmt::format(R"(#line 1 "the use of {0}"
using {1} = UserOperator<{2}, decltype(instance_of<{2}, user::{3}::Operator>())>;
)",
                     users_source(problem.op).file, alias, info(problem.dtype).kernel_type,
                     op.name);
}

std::string operator_facts(std::string_view alias, const Problem& problem) {
  if (info(problem.op).is_custom()) {
    return fmt::format("__constant__ OperatorTraits operator_traits = {}::traits();\n", alias);
  }
  return fmt::format(problem.mode == REDUX_MODE_EXACT
                         ? fmt::runtime("static_assert(8 * {}::Tally::words == {});\n")
                         : fmt::runtime("static_assert(sizeof({}::Accumulator) == {});\n"),
                     alias, problem.partial_bytes());
}

}  // namespace redux::core
