// Unites the records of several files. Where two have the same key, a total order picks one, so
// neither the order of merging nor merging twice makes any difference.
#pragma once

#include <string>
#include <vector>

#include "db/records.hpp"

namespace redux::db {

// What makes a record fresh.
struct Release {
  std::string templates;
  std::string method;

  bool made(const Toolchain& toolchain) const {
    return toolchain.templates == templates && toolchain.method == method;
  }
};

// The best record of each key, sorted by key.
Contents unite(std::vector<Contents> files, const Release& release);

// The records of `after` that `before` lacks, or has otherwise. Both come from unite().
Contents news(const Contents& after, const Contents& before);

}  // namespace redux::db
