// A redux database, or a table: a sealed database that has no trials or ladders.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "db/records.hpp"
#include "db/sqlite.hpp"

namespace redux::db {

// Each method is one transaction. Those that read throw if they find damage.
class Database {
 public:
  // With Access::write, also creates the file's folder and migrates the file.
  Database(const std::filesystem::path& file, Access access,
           std::chrono::milliseconds timeout = usual_timeout);
  // Calls `while_waiting`, which may throw, for as long as another process has the file locked.
  Database(const std::filesystem::path& file, Access access, std::function<void()> while_waiting);
  // Reads a file's bytes, which must outlive this. `name` is for errors.
  Database(const std::string& name, std::string_view image);

  // Throws for a file of no bytes: a new database, but also what a failed copy leaves.
  Database& require_filled();
  // Whether it is an exported table that nothing has been stored in since.
  bool is_sealed();

  Table table();
  // Also has SQLite check the whole file.
  Contents contents();
  std::vector<Trial> trials(const Device& device, const Problem& problem,
                            const Toolchain& toolchain);

  // Each replaces the records that have the same key.
  void store(const TrialGroup& group);
  // False if the stored one stays, since its times are clean and this one's are not.
  bool store(const Ladder& ladder);
  // No stored winner is pinned, released or changed while pinned, since the user may have done so
  // meanwhile. A clean one also stays against one from a busy GPU.
  void store(Table table);

  // As store(), but a trial that passed keeps any stored time that it does not supersede.
  void supplement(TrialGroup group);

  // Even a pinned one, but not one with another config that has taken its place.
  void drop(const Winner& winner);

  // Stores the records that `change` returns, given the present ones. Pins get no protection.
  void update(const std::function<Contents(const Contents&)>& change);

 private:
  static constexpr std::chrono::minutes usual_timeout{1};

  Connection connection_;
};

// The bytes of a table file. With one version of SQLite, equal tables give equal bytes.
std::string table_image(Table table);

}  // namespace redux::db
