#include "runtime/src/problem/expression.hpp"

#include <algorithm>

#include "runtime/src/problem/error.hpp"

namespace redux::core {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_in_word(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}
bool is_among(char c, std::string_view some) { return some.find(c) != npos; }

void check_character(std::string_view expression, std::size_t at) {
  const char c = expression[at];
  if (c < ' ' || c > '~') {
    // The rest may be no text at all.
    refuse_expression(expression.substr(0, at), at, "the next character is not printable ASCII");
  }
  if (is_among(c, ";{}#\\\"'`@$")) {
    refuse_expression(expression, at, fmt::format("an expression cannot have a {} in it", c));
  }
  // C++ takes the last five for braces, brackets and #.
  for (const std::string_view pair : {"//", "/*", "<%", "%>", "<:", ":>", "%:"}) {
    if (expression.substr(at, 2) != pair) continue;
    refuse_expression(expression, at, fmt::format("an expression cannot have {} in it", pair));
  }
}

}  // namespace

std::string tidied(std::string_view expression) {
  constexpr std::string_view spaces = " \t\r\n";
  expression.remove_prefix(std::min(expression.find_first_not_of(spaces), expression.size()));
  std::string text(expression.substr(0, expression.find_last_not_of(spaces) + 1));
  std::ranges::replace_if(
      text, [&](char c) { return is_among(c, spaces); }, ' ');
  return text;
}

void check_expression(std::string_view expression) {
  enforce(limits::expression, expression.size());
  if (expression.empty()) refuse("an expression is empty");
  std::vector<std::size_t> opened;
  for (std::size_t at = 0; at < expression.size(); ++at) {
    check_character(expression, at);
    const char c = expression[at];
    if (is_among(c, "([")) opened.push_back(at);
    enforce(limits::expression_nesting, opened.size());
    if (c == ',' && opened.empty()) {
      refuse_expression(expression, at, "give each of several expressions as a text of its own");
    }
    if (!is_among(c, ")]")) continue;
    if (opened.empty() || (expression[opened.back()] == '(') != (c == ')')) {
      refuse_expression(expression, at, "this bracket was never opened");
    }
    opened.pop_back();
  }
  if (!opened.empty()) refuse_expression(expression, opened.back(), "this bracket is never closed");
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text.front()) && std::ranges::all_of(text, is_in_word);
}

// After a dot stands a member, or the rest of a number such as 1.f.
bool mentions(std::string_view expression, std::string_view name) {
  for (std::size_t at = 0; (at = expression.find(name, at)) != npos; ++at) {
    const char before = at == 0 ? ' ' : expression[at - 1];
    const std::size_t end = at + name.size();
    if (is_in_word(before) || before == '.') continue;
    if (end == expression.size() || !is_in_word(expression[end])) return true;
  }
  return false;
}

std::vector<std::string> split_expressions(std::string_view text) {
  std::vector<std::string> expressions;
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    depth += int{is_among(text[at], "([")} - int{is_among(text[at], ")]")};
    if (depth != 0 || text[at] != ',') continue;
    expressions.push_back(tidied(text.substr(start, at - start)));
    start = at + 1;
  }
  expressions.push_back(tidied(text.substr(start)));
  return expressions;
}

void refuse_expression(std::string_view expression, std::optional<std::size_t> column,
                       std::string_view cause) {
  if (!column) refuse("{}, in the expression\n  {}", cause, expression);
  refuse("{}, at column {} of the expression\n  {}\n  {:>{}}", cause, *column + 1, expression, '^',
         *column + 1);
}

}  // namespace redux::core
