// Reads the files that a library takes its winners from, in their order of precedence.
#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "runtime/src/model/catalog.hpp"

namespace redux::core {

struct Sources {
  std::vector<std::filesystem::path> files;
  bool isolated = false;  // else REDUX_TABLES and the default database follow
};

// A named file that is bad is an error. A bad default database is only logged.
Catalog read_sources(const Sources& sources);

}  // namespace redux::core
