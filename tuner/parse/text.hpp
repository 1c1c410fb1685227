// Small tools for what people type.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace redux::tuner {

std::string lower_case(std::string_view text);
std::string_view trim(std::string_view text);
// Whether it is `least` to `most` digits, and nothing else.
bool is_digits(std::string_view text, std::size_t least, std::size_t most);
// Trims each piece, and keeps the empty ones.
std::vector<std::string_view> split(std::string_view text, std::string_view separator);

}  // namespace redux::tuner
