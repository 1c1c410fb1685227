// Reading and writing whole files.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace redux::core {

// Empty, with errno set, if the file cannot be read.
std::optional<std::string> read_file(const std::filesystem::path& file);

// Readers see the old file or the new one, never a part. Throws std::system_error.
void replace_file(const std::filesystem::path& file, std::string_view content);

}  // namespace redux::core
