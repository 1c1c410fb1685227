// The winners and cubins of several tables, in the order of the tables' precedence.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/records.hpp"
#include "runtime/src/model/config.hpp"

namespace redux::core {

struct Entry {
  Shape shape;
  Config config;
  std::optional<db::Timing> timing;
  bool pinned;
};

// One table's winners for a problem at all its tuned shapes of one layout, on one device.
struct Series {
  std::string source;
  Device device;
  Problem problem;             // its family
  std::vector<Entry> entries;  // if flat, by rising size
};

class Catalog {
 public:
  // Returns how many winners it left out because this release cannot run them.
  std::size_t add(const std::string& source, db::Table table);
  void add(Series series) { series_.push_back(std::move(series)); }

  const std::deque<Series>& series() const { return series_; }
  std::vector<Device> devices() const;  // sorted
  std::span<const db::Cubin> cubins(const std::string& kernel) const;

 private:
  std::deque<Series> series_;
  std::map<std::string, std::vector<db::Cubin>> cubins_;
};

}  // namespace redux::core
