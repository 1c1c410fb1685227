#include "db/forms/json_size.hpp"

#include <algorithm>
#include <charconv>

#include "db/forms/json_object.hpp"

namespace redux::db {
namespace {

// In UTF-8, for the four digits of an escape. A surrogate is half of a character.
std::size_t bytes_of(std::string_view digits) {
  unsigned code = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), code, 16);
  return code < 0x80 ? 1 : code < 0x800 || (code >= 0xd800 && code < 0xe000) ? 2 : 3;
}

// Each takes the place of the first character, and gives that of the last.
std::size_t end_of_string(std::string_view text, std::size_t start, const limits::Limit& limit) {
  std::size_t at = start + 1;
  for (std::size_t length = 0; at < text.size() && text[at] != '"' && text[at] != '\n';) {
    const bool is_code = text[at] == '\\' && text.substr(at + 1).starts_with('u');
    enforce(limit, length += is_code ? bytes_of(text.substr(at + 2, 4)) : 1);
    at += is_code ? 6 : text[at] == '\\' ? 2 : 1;
  }
  return at;
}

std::size_t end_of_comment(std::string_view text, std::size_t start) {
  if (text.substr(start, 2) == "/*") return std::min(text.find("*/", start + 2), text.size()) + 1;
  while (start < text.size() && text[start] != '\n' && text[start] != '\r') ++start;
  return start;
}

// Counts what the limits are about. Each kind of record lies at a depth of its own.
class Tally {
 public:
  const limits::Limit& string_limit() const {
    return depth_ == in_lists ? limits::operator_source : limits::name;
  }

  // `first` starts a token of `bytes` bytes.
  void add(char first, std::size_t bytes) {
    if (first == '[' || first == '{') {
      enforce(limits::json_nesting, ++depth_);
      if (depth_ == in_devices) enforce(limits::devices, ++devices_);
      if (depth_ == in_winners) enforce(limits::winners, ++winners_);
      if (depth_ == in_configs) config_bytes_ = 0;
    }
    if (first == '[' || first == '{' || first == ',') enforce(limits::json_values, ++values_);
    if (first == ':' && depth_ == in_lists) enforce(limits::operators, ++operators_);
    if (depth_ >= in_configs) enforce(limits::config, config_bytes_ += bytes);
    if ((first == ']' || first == '}') && depth_ > 0) --depth_;
  }

 private:
  static constexpr std::size_t in_lists = 2;  // of devices, and of operators
  static constexpr std::size_t in_devices = 3;
  static constexpr std::size_t in_winners = 5;
  static constexpr std::size_t in_configs = 6;

  std::size_t depth_ = 0;
  std::size_t values_ = 0;
  std::size_t operators_ = 0;
  std::size_t devices_ = 0;
  std::size_t winners_ = 0;
  std::size_t config_bytes_ = 0;
};

}  // namespace

void check_json_size(std::string_view text) {
  enforce(limits::json_file, text.size());
  Tally tally;
  std::size_t at = 0;
  try {
    for (; at < text.size(); ++at) {
      const std::size_t start = at;
      if (text[at] == '/') {
        at = end_of_comment(text, at);
      } else if (text[at] > ' ') {
        if (text[at] == '"') at = end_of_string(text, at, tally.string_limit());
        tally.add(text[start], at + 1 - start);
      }
    }
  } catch (const std::invalid_argument& error) {
    const auto line = 1 + std::ranges::count(text.substr(0, at), '\n');
    throw std::invalid_argument("line " + std::to_string(line) + ": " + error.what());
  }
}

}  // namespace redux::db
