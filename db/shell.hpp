// Users' text in the commands that messages print.
#pragma once

#include <string>
#include <string_view>

namespace redux::db {

// A file's name as one word of a shell's command, which no program takes for a flag.
inline std::string shell_word(std::string_view file) {
  constexpr std::string_view plain =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,:@/";
  std::string word = file.starts_with('-') ? "./" : "";
  for (const char c : file) word += c == '\'' ? "'\\''" : std::string(1, c);
  return !word.empty() && word.find_first_not_of(plain) == std::string::npos ? word
                                                                             : "'" + word + "'";
}

}  // namespace redux::db
