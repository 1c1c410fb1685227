// A table as a source file. Its bytes are escaped, so nothing in it can become code.
#pragma once

#include <string>
#include <string_view>

namespace redux::db {

// Defines `static const char table[]`: the image and a final zero byte.
std::string table_array(std::string_view image);

// A file, valid as C and as C++, that registers the table for as long as it is loaded.
std::string table_source(std::string_view image);

}  // namespace redux::db
