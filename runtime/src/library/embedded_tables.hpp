// The tables that are linked into the program and its plug-ins, in the order of their loading.
#pragma once

#include <redux/redux.h>

#include <atomic>
#include <cstdint>
#include <mutex>
#include <vector>

namespace redux::core {

// Adding and removing touch neither CUDA nor the table's bytes, so they suit static constructors.
class EmbeddedTables {
 public:
  void add(const redux_table* table) {
    const std::lock_guard lock(mutex_);
    tables_.push_back(table);
    ++additions_;
  }

  void remove(const redux_table* table) {
    const std::lock_guard lock(mutex_);
    std::erase(tables_, table);
  }

  // No table is removed meanwhile.
  void for_each(const auto& action) {
    const std::lock_guard lock(mutex_);
    for (const redux_table* table : tables_) action(*table);
  }

  std::uint64_t additions() const { return additions_; }

 private:
  std::mutex mutex_;
  std::vector<const redux_table*> tables_;
  std::atomic<std::uint64_t> additions_ = 0;
};

inline EmbeddedTables& embedded_tables() {
  static auto& tables = *new EmbeddedTables;  // never freed: static destructors use it
  return tables;
}

}  // namespace redux::core
