#include "runtime/src/system/drafts.hpp"

#include <fmt/core.h>
#include <fnmatch.h>
#include <sys/file.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <memory>
#include <random>
#include <string>

namespace redux::core {
namespace {

namespace fs = std::filesystem;

bool has_name(const fs::path& file, const char* pattern) {
  return fnmatch(pattern, file.filename().c_str(), 0) == 0;
}

// Release 1.0 put ".tmp" and a random 32-bit number after the target's name. Gives its digits.
std::size_t old_draft_digits(const fs::path& file) {
  const std::string end = file.extension();
  const bool is_draft = end.starts_with(".tmp") && end.size() <= 14 &&
                        end.find_first_not_of("0123456789", 4) == std::string::npos;
  return is_draft ? end.size() - 4 : 0;
}

// Only its age speaks for a draft that is never locked: one of 1.0's, or one where there are no
// locks.
bool is_abandoned(const fs::path& draft, bool is_locked_by_writer) {
  std::error_code failure;
  if (!fs::is_regular_file(fs::symlink_status(draft, failure))) return false;
  if (is_locked_by_writer) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream(std::fopen(draft.c_str(), "rbe"),
                                                                 std::fclose);
    if (stream && flock(fileno(stream.get()), LOCK_SH | LOCK_NB) == 0) return true;
    if (errno == EWOULDBLOCK) return false;
  }
  const fs::file_time_type written = fs::last_write_time(draft, failure);
  return !failure && fs::file_time_type::clock::now() - written > std::chrono::minutes(10);
}

void for_each_in(const fs::path& folder, auto visit) {
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure), end; entry != end; entry.increment(failure)) {
    visit(entry->path());
  }
}

void clear_drafts(const fs::path& folder, auto is_old_draft) {
  for_each_in(folder, [&](const fs::path& file) {
    const bool is_draft = has_name(file, "redux-draft-????????????????.tmp");
    std::error_code ignored;
    if ((is_draft || is_old_draft(file)) && is_abandoned(file, is_draft)) fs::remove(file, ignored);
  });
}

}  // namespace

fs::path draft_for(const fs::path& target) {
  std::random_device dice;  // machines that share a folder may have the same process ids
  return target.parent_path() / fmt::format("redux-draft-{:08x}{:08x}.tmp", dice(), dice());
}

void clear_drafts_beside(const fs::path& target) {
  clear_drafts(("." / target).parent_path(), [&](const fs::path& file) {
    // A shorter number is more likely to be the user's own count or date.
    return file.stem() == target.filename() && old_draft_digits(file) >= 9;
  });
}

void clear_drafts_in_cache(const fs::path& cache) {
  for_each_in(cache, [](const fs::path& folder) {
    const bool is_ours = has_name(folder, "*-nvrtc*-sm_*");
    clear_drafts(folder,
                 [&](const fs::path& file) { return is_ours && old_draft_digits(file) > 0; });
  });
}

}  // namespace redux::core
