// The winners, predictors and cubins of several tables, in the order of the tables' precedence.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "db/records.hpp"
#include "runtime/src/select/predictor.hpp"

namespace redux::core {

struct Entry {
  Shape shape;
  Config config;
  std::optional<db::Timing> timing;
  bool pinned;
};

// One table's winners for a problem at all its tuned shapes of one layout, on one device. Or else
// its predictor for them.
struct Series {
  std::string source;
  Device device;
  Problem problem;             // its family
  std::vector<Entry> entries;  // if flat, by rising size
  std::optional<Predictor> predictor;
};

// Empty for a predictor that this release cannot run.
std::optional<Series> series_of(const std::string& source, const db::Predictor& record);

// A cubin of another kernel ABI, which is never launched. Its code is not kept.
struct ForeignCubin {
  std::string source;
  std::string kernel;
  int arch;
};

bool is_foreign(const db::Cubin& cubin);

class Catalog {
 public:
  // Returns how many winners and predictors it left out because this release cannot run them.
  std::size_t add(const std::string& source, db::Table table);
  void add(Series series) { series_.push_back(std::move(series)); }

  const std::deque<Series>& series() const { return series_; }
  std::vector<Device> devices() const;                                 // sorted
  std::span<const db::Cubin> cubins(const std::string& kernel) const;  // all of this kernel ABI
  const std::vector<ForeignCubin>& foreign_cubins() const { return foreign_cubins_; }
  const std::vector<db::Operator>& operators() const { return operators_; }

 private:
  std::deque<Series> series_;
  std::map<std::string, std::vector<db::Cubin>> cubins_;
  std::vector<ForeignCubin> foreign_cubins_;
  std::vector<db::Operator> operators_;
};

}  // namespace redux::core
