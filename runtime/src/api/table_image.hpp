// For the Python package, whose `load` keeps a file's tables after the file has gone.
#pragma once

#include <string>

namespace redux::core {

// The bytes of a table with all that a library would read from this file. Throws redux::Error.
std::string table_image_of(const std::string& file);

}  // namespace redux::core
