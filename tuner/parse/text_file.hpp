// Reads a file that a person typed, or saved from another program.
#pragma once

#include <filesystem>
#include <string>

#include "db/limits.hpp"

namespace redux::tuner {

// As UTF-8, with no byte-order mark and with "\n" for every end of line. It takes UTF-16 too.
// Throws REDUX_ERROR_BAD_TABLE for a file that cannot be read, is too large or is not text.
std::string read_text_file(const std::filesystem::path& file, const limits::Limit& limit);

// The same, for bytes that have been read. `file` is for errors.
std::string as_text(const std::filesystem::path& file, std::string bytes);

}  // namespace redux::tuner
