// Keeps a file within the limits, and finds one that is past them without loading it.
#pragma once

#include "db/sqlite.hpp"

namespace redux::db {

// Refuses records that SQL would compute as they are read, which could take any time.
void check_stored(Connection& connection);

// Whether checking an index would run SQL from the file.
bool has_computed_index(Connection& connection);

// Refuses too many records, and cubins that are too large.
void check_counts(Connection& connection);

}  // namespace redux::db
