#include "db/forms/json_size.hpp"

#include <algorithm>

#include "db/forms/json_object.hpp"

namespace redux::db {
namespace {

// Each takes the place of the first character, and gives that of the last.
std::size_t end_of_string(std::string_view text, std::size_t start, const limits::Limit& limit) {
  std::size_t at = start + 1;
  // An escape counts as the one byte that it gives at least.
  for (std::size_t length = 1; at < text.size() && text[at] != '"' && text[at] != '\n'; ++length) {
    enforce(limit, length);
    if (text[at++] == '\\') at += text.substr(at).starts_with('u') ? 5 : 1;
  }
  return at;
}

std::size_t end_of_comment(std::string_view text, std::size_t start) {
  if (text.substr(start, 2) == "/*") return std::min(text.find("*/", start + 2), text.size()) + 1;
  while (start < text.size() && text[start] != '\n' && text[start] != '\r') ++start;
  return start;
}

}  // namespace

void check_json_size(std::string_view text) {
  enforce(limits::json_file, text.size());
  constexpr std::size_t depth_of_sources = 2;
  std::size_t depth = 0;
  std::size_t values = 0;
  std::size_t at = 0;
  try {
    for (; at < text.size(); ++at) {
      switch (text[at]) {
        case '"':
          at = end_of_string(text, at,
                             depth == depth_of_sources ? limits::operator_source : limits::name);
          break;
        case '/': at = end_of_comment(text, at); break;
        case '[':
        case '{': enforce(limits::json_nesting, ++depth); [[fallthrough]];
        case ',': enforce(limits::json_values, ++values); break;
        case ']':
        case '}': depth -= depth > 0 ? 1 : 0; break;
        default: break;
      }
    }
  } catch (const std::invalid_argument& error) {
    const auto line = 1 + std::ranges::count(text.substr(0, at), '\n');
    throw std::invalid_argument("line " + std::to_string(line) + ": " + error.what());
  }
}

}  // namespace redux::db
