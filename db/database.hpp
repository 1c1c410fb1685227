// A redux database: trials, winners and the winners' cubins.
#pragma once

#include <chrono>
#include <filesystem>
#include <span>
#include <vector>

#include "db/records.hpp"
#include "db/sqlite.hpp"

namespace redux::db {

// All that the runtime needs of a file.
struct Table {
  std::vector<Winner> winners;  // sorted by device, then problem
  std::vector<Cubin> cubins;
};

// Each method is one transaction.
class Database {
 public:
  // With Access::write, also creates the file's folder and migrates the file.
  Database(const std::filesystem::path& file, Access access,
           std::chrono::milliseconds patience = std::chrono::minutes(1));

  Table table();
  std::vector<Trial> trials(const Device& device, const Problem& problem,
                            const Toolchain& toolchain);

  // Each replaces the records that have the same key.
  void store(const Device& device, const Problem& problem, const Toolchain& toolchain,
             std::span<const Trial> trials);
  void store(const Table& table);

 private:
  std::vector<Winner> read_winners();
  std::vector<Cubin> read_cubins();

  // The id of the record, which is added if it is new.
  std::int64_t id_of(const Device& device);
  std::int64_t id_of(const Problem& problem);
  std::int64_t id_of(const Toolchain& toolchain);
  std::int64_t id_of_config(const std::string& json);

  Connection connection_;
};

}  // namespace redux::db
