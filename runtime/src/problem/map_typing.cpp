// The types in which a map's expressions reach their operators, and those of its results.
#include <algorithm>
#include <span>

#include "runtime/src/problem/binding.hpp"
#include "runtime/src/problem/expression.hpp"

namespace redux::core {
namespace {

// Of a map that has only integer arrays: the float dtype that this result is to have, if any.
std::optional<Dtype> float_for(const Map& map, const redux_result& result,
                               const std::vector<std::string>& expressions, Dtype accumulator) {
  const OpInfo& op = info(result.op);
  const auto f64_if = [](bool holds) {
    return holds ? std::optional(REDUX_DTYPE_F64) : std::nullopt;
  };
  // These results do not tell what the values are.
  if (op.is_custom() || (op.has_index() && !result.value)) {
    return f64_if(expressions.front().find_first_of("/.") != std::string::npos ||
                  std::ranges::any_of(map.operands, [](const MapOperand& operand) {
                    return info(operand.dtype).is_float();
                  }));
  }
  if (op.arithmetic == Arithmetic::bits) return std::nullopt;
  const Dtype asked = result.value ? result.value_dtype : result.second_output_dtype;
  if (asked != REDUX_DTYPE_AUTO && info(asked).is_float()) return asked;
  return f64_if(accumulator == REDUX_DTYPE_F64 || op.arithmetic == Arithmetic::reals ||
                op.arithmetic == Arithmetic::exponentials);
}

// For values that an array of this dtype would hold.
Dtype working_type(Op op, Dtype dtype) {
  const Arithmetic arithmetic = info(op).arithmetic;
  if (arithmetic == Arithmetic::tests || arithmetic == Arithmetic::counts) return REDUX_DTYPE_BOOL;
  if (dtype == REDUX_DTYPE_F64 || dtype == REDUX_DTYPE_U64) return dtype;
  return info(dtype).is_float() ? REDUX_DTYPE_F32 : REDUX_DTYPE_I64;
}

// Those of each result.
std::vector<std::vector<std::string>> deal_expressions(const redux_map& given) {
  const std::span results(given.results, given.result_count);
  const auto count_of = [](const redux_result& result) { return info(result.op).operands; };
  std::size_t needed = 0;
  for (const redux_result& result : results) needed += count_of(result);
  const bool are_shared = std::ranges::all_of(results, [&](const redux_result& result) {
    return count_of(result) == int(given.expression_count);
  });
  if (!are_shared && needed != given.expression_count) {
    refuse("the map has {} expressions, but its results take {}", given.expression_count, needed);
  }
  std::vector<std::vector<std::string>> dealt(results.size());
  const char* const* next = given.expressions;
  for (std::size_t j = 0; j < results.size(); ++j) {
    if (are_shared) next = given.expressions;
    for (int k = 0; k < count_of(results[j]); ++k) dealt[j].push_back(tidied(*next++));
  }
  return dealt;
}

}  // namespace

Dtype promoted(const DtypeInfo& a, const DtypeInfo& b) {
  if (a.is_float() != b.is_float()) return a.is_float() ? a.id : b.id;
  if (a.digits < b.digits) return promoted(b, a);
  if (a.is_float())
    return a.id == b.id || a.bytes > b.bytes ? a.id : dtype_of_kind(a.kind, 2 * a.bytes);
  const bool loses_sign = a.kind == Kind::unsigned_integer && b.kind == Kind::signed_integer;
  return loses_sign ? dtype_of_kind(b.kind, std::min(2 * a.bytes, 8)) : a.id;
}

Dtype Map::promoted_dtype() const {
  std::optional<Dtype> all;
  for (const MapOperand& operand : operands) {
    if (operand.is_data()) all = promoted(info(all.value_or(operand.dtype)), info(operand.dtype));
  }
  return all.value_or(REDUX_DTYPE_I64);
}

Dtype Map::range_of(const MapResult& result) const {
  const bool is_narrowed = info(result.op).arithmetic == Arithmetic::selects &&
                           result.dtype == REDUX_DTYPE_I64 && !info(promoted_dtype()).is_float();
  return is_narrowed ? promoted_dtype() : result.dtype;
}

std::vector<Problem> settle_results(Map& map, const redux_map& given, const Problem& options) {
  const Dtype of_arrays = map.promoted_dtype();
  std::vector<Problem> plain_calls;
  for (std::vector<std::string>& expressions : deal_expressions(given)) {
    const redux_result& result = given.results[plain_calls.size()];
    const auto call_on = [&](Dtype dtype) {
      Problem problem = options;
      problem.op = result.skip_nan ? skipping_nan(result.op) : result.op;
      problem.dtype = dtype;
      return resolve(problem, result.value ? result.value_dtype : REDUX_DTYPE_AUTO);
    };
    const bool are_arrays = std::ranges::all_of(
        expressions, [&](const std::string& text) { return map.named_by(text, of_arrays); });
    const std::optional<Dtype> as_float =
        are_arrays || info(of_arrays).is_float()
            ? std::nullopt
            : float_for(map, result, expressions, options.accumulator);
    const Problem& plain = plain_calls.emplace_back(call_on(as_float.value_or(of_arrays)));
    const Problem own =
        are_arrays ? plain
                   : call_on(working_type(plain.op, as_float ? REDUX_DTYPE_F64 : of_arrays));
    map.results.push_back({own.op, own.dtype, own.accumulator, std::move(expressions)});
  }
  return plain_calls;
}

}  // namespace redux::core
