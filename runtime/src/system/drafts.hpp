// Drafts: the files that are written, and then renamed to replace others. A kill leaves one behind.
#pragma once

#include <filesystem>

namespace redux::core {

// A new name beside `target`. The draft's writer must hold an exclusive flock() on it.
std::filesystem::path draft_for(const std::filesystem::path& target);

// Both remove the drafts whose writers are gone, as far as they may, and report no failure.
void clear_drafts_beside(const std::filesystem::path& target);
void clear_drafts_in_cache(const std::filesystem::path& cache);

}  // namespace redux::core
