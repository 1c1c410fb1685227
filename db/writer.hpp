// One transaction that writes records. Each replaces the record that has the same key.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "db/records.hpp"
#include "db/sqlite.hpp"

namespace redux::db {

class Writer {
 public:
  explicit Writer(Connection& connection);

  // Whether putting it would pin or release the stored winner, or give a pin another config.
  bool would_change_pin(const Winner& winner);
  // Whether the stored record of the same key was timed on a quiet GPU.
  bool has_clean_time(const Winner& winner);
  bool has_clean_times(const Ladder& ladder);

  void put(const Table& table);
  void put(const TrialGroup& group);
  void put(const Ladder& ladder);
  void drop(const Winner& winner);

  // A file that gets no new seal loses its old one.
  void commit(std::optional<std::uint64_t> seal = std::nullopt);

 private:
  void put(const Winner& winner);
  void put(const Cubin& cubin);
  void put(const Predictor& predictor);

  // Prepared on first use, and then kept.
  Statement& statement(const std::string& sql);

  // The id of the record, which is added if it is new.
  std::int64_t id_of(const Device& device);
  std::int64_t id_of(const Problem& problem);
  std::int64_t id_of(const Toolchain& toolchain);
  std::int64_t id_of_config(const std::string& json);
  std::int64_t intern(const std::string& table, const std::string& columns, const auto&... values);

  Connection& connection_;
  Transaction transaction_;
  std::map<std::string, Statement> statements_;
};

}  // namespace redux::db
