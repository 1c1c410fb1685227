#include "runtime/src/files.hpp"

#include <array>
#include <cerrno>
#include <cstdio>
#include <memory>
#include <random>
#include <system_error>

namespace redux::core {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

}  // namespace

std::optional<std::string> read_file(const std::filesystem::path& file) {
  const File stream(std::fopen(file.c_str(), "rbe"), std::fclose);
  if (!stream) return std::nullopt;
  std::string content;
  std::array<char, 16384> chunk{};
  while (const std::size_t size = std::fread(chunk.data(), 1, chunk.size(), stream.get())) {
    content.append(chunk.data(), size);
  }
  if (std::ferror(stream.get())) return std::nullopt;
  return content;
}

void replace_file(const std::filesystem::path& file, std::string_view content) {
  // A random name, since machines that share a folder may have the same process ids.
  const std::string draft = file.string() + ".tmp" + std::to_string(std::random_device{}());
  File stream(std::fopen(draft.c_str(), "wbxe"), std::fclose);
  if (stream && std::fwrite(content.data(), 1, content.size(), stream.get()) == content.size() &&
      std::fclose(stream.release()) == 0 && std::rename(draft.c_str(), file.c_str()) == 0) {
    return;
  }
  const int cause = errno;
  std::remove(draft.c_str());
  throw std::system_error(cause, std::generic_category(), "cannot write " + file.string());
}

}  // namespace redux::core
