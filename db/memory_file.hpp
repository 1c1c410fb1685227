// Lets SQLite take bytes in memory as a database file. sqlite3_deserialize() does the same, but
// only from 3.36 on, and RHEL 9 has 3.34.
#pragma once

#include <string>
#include <string_view>

namespace redux::db {

struct MemoryFile {
  std::string_view bytes;
  std::string* storage = nullptr;  // holds `bytes` if the file may be written

  // What to give sqlite3_open_v2(). They stand for this object, which must stay where it is.
  std::string sqlite_name() const;
  static const char* sqlite_vfs();
};

}  // namespace redux::db
