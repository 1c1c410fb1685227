// A table as a source file. Its bytes are escaped, so nothing in it can become code.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace redux::db {

// With its quotes, over as many lines as it takes.
std::string string_literal(std::string_view bytes);

// A file, valid as C and as C++, that registers the table for as long as it is loaded.
std::string table_source(std::string_view image);

// The image in such a file, however its lines have been broken or indented since. Empty if the text
// holds none.
std::optional<std::string> image_in_source(std::string_view text);

}  // namespace redux::db
