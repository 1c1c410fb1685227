// Reading and writing whole files.
#pragma once

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace redux::core {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// These three give nothing, with errno set, if they fail. Past `most` bytes, that is EFBIG.
File open_file(const std::filesystem::path& file, const char* mode);
std::optional<std::string> read_rest(const File& stream, std::size_t most = SIZE_MAX);
std::optional<std::string> read_file(const std::filesystem::path& file,
                                     std::size_t most = SIZE_MAX);

// What a power cut may do to a file that has just been replaced.
enum class Durability { may_be_damaged, stays_whole };

// Readers see the old file or the new one, never a part. A link is followed, and the old file's
// permissions are kept. With stays_whole, which is for the user's own files, it also clears the
// drafts that killed writers left in the folder. Throws std::system_error.
void replace_file(const std::filesystem::path& file, std::string_view content,
                  Durability durability = Durability::may_be_damaged);

}  // namespace redux::core
