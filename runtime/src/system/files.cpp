#include "runtime/src/system/files.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "runtime/src/system/drafts.hpp"

namespace redux::core {
namespace {

// Gives errno, or 0.
int write_by_draft(const std::filesystem::path& target, std::string_view content,
                   std::optional<mode_t> permissions, Durability durability) {
  const std::filesystem::path draft = draft_for(target);
  File stream = open_file(draft, "wbxe");
  if (!stream) return errno;
  // Closing may be what reports a failed write, so a second descriptor keeps the lock until the
  // end.
  const int lock = fcntl(fileno(stream.get()), F_DUPFD_CLOEXEC, 0);
  flock(lock, LOCK_EX | LOCK_NB);
  if (permissions) fchmod(fileno(stream.get()), *permissions);
  const bool is_written =
      std::fwrite(content.data(), 1, content.size(), stream.get()) == content.size() &&
      std::fflush(stream.get()) == 0 &&
      (durability == Durability::may_be_damaged || fsync(fileno(stream.get())) == 0) &&
      std::fclose(stream.release()) == 0 && std::rename(draft.c_str(), target.c_str()) == 0;
  const int cause = is_written ? 0 : errno;
  if (!is_written) std::remove(draft.c_str());
  close(lock);
  return cause;
}

}  // namespace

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
  const std::filesystem::path target = exists ? std::filesystem::canonical(file) : file;
  if (durability == Durability::stays_whole) clear_drafts_beside(target);
  const auto permissions = exists ? std::optional<mode_t>(old.st_mode & 0777) : std::nullopt;
  // A draft may be cleared before it is locked, or by a machine that cannot see the lock.
  int cause = ENOENT;
  for (int tries = 0; tries < 3 && cause == ENOENT; ++tries) {
    cause = write_by_draft(target, content, permissions, durability);
  }
  if (cause != 0) {
    throw std::system_error(cause, std::generic_category(), "cannot write " + file.string());
  }
}

}  // namespace redux::core
