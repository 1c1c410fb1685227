// A map as one line of text: a clause for each result and each operand, with semicolons between.
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

#include "runtime/src/problem/expression.hpp"
#include "runtime/src/problem/map.hpp"

namespace redux::core {
namespace {

constexpr std::string_view bits_word = "bits";
constexpr std::string_view per_run_word = "per_run";

std::string clause_of(const MapResult& result) {
  return fmt::format("{} {} of {}", info(result.op).name, dtype_label(result.problem()),
                     fmt::join(result.expressions, ", "));
}

std::string clause_of(const MapOperand& operand) {
  std::string clause =
      fmt::format("{}: {}", operand.name, operand.is_bits ? bits_word : info(operand.dtype).name);
  if (operand.access != Access::dense) clause.append(" ").append(info(operand.access).name);
  if (operand.is_per_run) clause.append(" ").append(per_run_word);
  return clause;
}

Dtype parse_dtype(const std::string& word) {
  if (const auto dtype = id_named(dtypes, word)) return *dtype;
  refuse("'{}' is not a dtype; use one of {}", word, list_names(dtypes));
}

// "sum f32 of a * b"
MapResult parse_result(const std::string& clause) {
  std::istringstream words(clause);
  std::string name;
  std::string type;
  std::string of;
  std::string rest;
  if (!(words >> name >> type >> of) || of != "of" || !std::getline(words, rest)) {
    refuse("'{}' is neither a result, as in 'sum f32 of a * b', nor an operand, as in 'a: f32'",
           clause);
  }
  const std::optional<Op> op = op_named(name);
  if (!op || info(*op).map) refuse("'{}' is not an operator; use one of {}", name, list_names(ops));
  const std::size_t colon = type.find(':');
  const Problem problem = resolve(
      {*op, parse_dtype(type.substr(0, colon)),
       colon == std::string::npos ? REDUX_DTYPE_AUTO : parse_dtype(type.substr(colon + 1))});
  return {problem.op, problem.dtype, problem.accumulator, split_expressions(rest)};
}

// "t" and "f32 fixed per_run"
MapOperand parse_operand(const std::string& name, const std::string& description) {
  std::istringstream words(description);
  std::string word;
  words >> word;
  MapOperand operand{.name = name, .dtype = REDUX_DTYPE_BOOL, .is_bits = word == bits_word};
  if (!operand.is_bits) operand.dtype = parse_dtype(word);
  while (words >> word) {
    if (const auto access = id_named(accesses, word)) {
      operand.access = *access;
    } else if (word == per_run_word) {
      operand.is_per_run = true;
    } else {
      refuse("'{}' does not say how {} lies; use {} or {}", word, name, list_names(accesses),
             per_run_word);
    }
  }
  return operand;
}

}  // namespace

std::string to_text(const Map& map) {
  std::vector<std::string> clauses;
  clauses.reserve(map.results.size() + map.operands.size());
  for (const MapResult& result : map.results) clauses.push_back(clause_of(result));
  for (const MapOperand& operand : map.operands) clauses.push_back(clause_of(operand));
  return fmt::format("{}", fmt::join(clauses, "; "));
}

Map parse_map(std::string_view text) {
  enforce(limits::operator_source, text.size());
  Map map;
  std::istringstream clauses{std::string(text)};
  for (std::string given; std::getline(clauses, given, ';');) {
    const std::string clause = tidied(given);
    const std::size_t colon = clause.find(':');
    const std::string name = tidied(clause.substr(0, colon));
    if (colon != std::string::npos && is_identifier(name)) {
      map.operands.push_back(parse_operand(name, clause.substr(colon + 1)));
    } else if (!clause.empty()) {
      map.results.push_back(parse_result(clause));
    }
  }
  put_in_order(map.operands);
  return map;
}

}  // namespace redux::core
