// What the host reads in the text of a map's expression. The compiler judges the rest.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace redux::core {

// On one line, with no space at either end.
std::string tidied(std::string_view expression);

// Refuses anything that could reach beyond one expression: a statement, a comment, a directive, a
// quote or an unmatched bracket. So its text is safe in a source, a list and a quoted cell.
void check_expression(std::string_view expression);

bool is_identifier(std::string_view text);
inline bool divides(std::string_view expression) { return expression.find('/') != expression.npos; }
bool mentions(std::string_view expression, std::string_view name);

// At the commas that no bracket encloses.
std::vector<std::string> split_expressions(std::string_view text);

// Quotes the expression, and points at a column, of which the first is 0.
[[noreturn]] void refuse_expression(std::string_view expression, std::optional<std::size_t> column,
                                    std::string_view cause);

}  // namespace redux::core
