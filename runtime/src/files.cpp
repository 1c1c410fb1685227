#include "runtime/src/files.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <random>
#include <system_error>

namespace redux::core {

File open_file(const std::filesystem::path& file, const char* mode) {
  return {std::fopen(file.c_str(), mode), std::fclose};
}

std::optional<std::string> read_rest(const File& stream, std::size_t most) {
  std::string content;
  std::array<char, 16384> chunk{};
  while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), stream.get())) {
    if (size > most - content.size()) {
      errno = EFBIG;
      return std::nullopt;
    }
    content.append(chunk.data(), size);
  }
  if (std::ferror(stream.get())) return std::nullopt;
  return content;
}

std::optional<std::string> read_file(const std::filesystem::path& file, std::size_t most) {
  const File stream = open_file(file, "rbe");
  return stream ? read_rest(stream, most) : std::nullopt;
}

void replace_file(const std::filesystem::path& file, std::string_view content,
                  Durability durability) {
  struct stat old {};
  const bool exists = stat(file.c_str(), &old) == 0;
  if (exists && !S_ISREG(old.st_mode)) {
    throw std::system_error(S_ISDIR(old.st_mode) ? EISDIR : ENOTSUP, std::generic_category(),
                            "cannot replace " + file.string());
  }
  const std::string target = exists ? std::filesystem::canonical(file) : file;
  // A random name, since machines that share a folder may have the same process ids.
  const std::string draft = target + ".tmp" + std::to_string(std::random_device{}());
  File stream = open_file(draft, "wbxe");
  if (stream && exists) fchmod(fileno(stream.get()), old.st_mode & 0777);
  if (stream && std::fwrite(content.data(), 1, content.size(), stream.get()) == content.size() &&
      std::fflush(stream.get()) == 0 &&
      (durability == Durability::may_be_damaged || fsync(fileno(stream.get())) == 0) &&
      std::fclose(stream.release()) == 0 && std::rename(draft.c_str(), target.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  std::remove(draft.c_str());
  throw std::system_error(cause, std::generic_category(), "cannot write " + file.string());
}

}  // namespace redux::core
