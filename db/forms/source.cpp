#include "db/forms/source.hpp"

namespace redux::db {

std::string string_literal(std::string_view bytes) {
  constexpr std::size_t bytes_a_line = 24;
  std::string text = "\"";
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i > 0 && i % bytes_a_line == 0) text += "\"\n\"";
    const auto byte = static_cast<unsigned char>(bytes[i]);
    text += '\\';
    if (byte >= 64) text += char('0' + byte / 64);
    if (byte >= 8) text += char('0' + byte / 8 % 8);
    text += char('0' + byte % 8);
  }
  return text + '"';
}

// A string, since compilers are slow over a long list of numbers.
std::string table_source(std::string_view image) {
  return R"(/* A table of tuned kernels, made by `redux-tune export`. Link this file into a program, and
 * libredux uses the table. It is C as well as C++. */
#include <redux/redux.h>

#pragma GCC diagnostic ignored "-Woverlength-strings"
static const char table[] =
)" + string_literal(image) +
         R"(;

static const redux_table embedded = {__FILE__, table, sizeof table - 1};

/* The priority puts these outside the life of any static object that may use the table. */
__attribute__((constructor(101))) static void add_table(void) { redux_embed_table(&embedded); }
__attribute__((destructor(101))) static void remove_table(void) { redux_forget_table(&embedded); }
)";
}

std::optional<std::string> image_in_source(std::string_view text) {
  const std::size_t start = text.find('"', text.find("table[]"));
  const std::size_t end = text.find(';', start);
  if (end == std::string_view::npos) return std::nullopt;
  std::string image;
  for (const char c : text.substr(start, end - start)) {
    if (c == '\\') {
      image += '\0';
    } else if (c >= '0' && c <= '7' && !image.empty()) {
      image.back() = char(8 * image.back() + (c - '0'));
    } else if (std::string_view("\" \t\r\n").find(c) == std::string_view::npos) {
      return std::nullopt;
    }
  }
  return image;
}

}  // namespace redux::db
