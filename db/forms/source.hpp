// A table as a source file. Its bytes are escaped, so nothing in it can become code.
#pragma once

#include <string>
#include <string_view>

namespace redux::db {

// With its quotes, over as many lines as it takes.
std::string string_literal(std::string_view bytes);

// A file, valid as C and as C++, that registers the table for as long as it is loaded.
std::string table_source(std::string_view image);

}  // namespace redux::db
