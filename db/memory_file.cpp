#include "db/memory_file.hpp"

#include <sqlite3.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <new>

namespace redux::db {
namespace {

struct OpenFile : sqlite3_file {
  MemoryFile* memory;
};

MemoryFile& memory_of(sqlite3_file* file) { return *static_cast<OpenFile*>(file)->memory; }

int read_bytes(sqlite3_file* file, void* to, int count, sqlite3_int64 offset) {
  const std::string_view bytes = memory_of(file).bytes;
  auto* out = static_cast<char*>(to);
  const std::size_t copied = bytes.copy(out, count, std::min<std::size_t>(offset, bytes.size()));
  std::fill(out + copied, out + count, 0);
  // For a file in WAL mode these are 2, and SQLite would want the log, which bytes never have.
  for (const sqlite3_int64 version : {18, 19}) {
    const sqlite3_int64 at = version - offset;
    if (at >= 0 && at < count && out[at] == 2) out[at] = 1;
  }
  return copied == std::size_t(count) ? SQLITE_OK : SQLITE_IOERR_SHORT_READ;
}

int resize(sqlite3_file* file, sqlite3_int64 size) try {
  MemoryFile& memory = memory_of(file);
  if (!memory.storage) return SQLITE_READONLY;
  memory.storage->resize(size);
  memory.bytes = *memory.storage;
  return SQLITE_OK;
} catch (const std::bad_alloc&) {
  return SQLITE_IOERR_NOMEM;
}

int write_bytes(sqlite3_file* file, const void* from, int count, sqlite3_int64 offset) {
  const MemoryFile& memory = memory_of(file);
  const int status = resize(file, std::max(offset + count, sqlite3_int64(memory.bytes.size())));
  if (status == SQLITE_OK) {
    std::copy_n(static_cast<const char*>(from), count, memory.storage->data() + offset);
  }
  return status;
}

// Only one connection ever sees the bytes, so there is nothing to lock or to sync.
constexpr sqlite3_io_methods methods = {
    .iVersion = 1,
    .xClose = [](sqlite3_file*) { return SQLITE_OK; },
    .xRead = read_bytes,
    .xWrite = write_bytes,
    .xTruncate = resize,
    .xSync = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xFileSize =
        [](sqlite3_file* file, sqlite3_int64* size) {
          *size = sqlite3_int64(memory_of(file).bytes.size());
          return SQLITE_OK;
        },
    .xLock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xUnlock = [](sqlite3_file*, int) { return SQLITE_OK; },
    .xCheckReservedLock =
        [](sqlite3_file*, int* is_locked) {
          *is_locked = 0;
          return SQLITE_OK;
        },
    .xFileControl = [](sqlite3_file*, int, void*) { return SQLITE_NOTFOUND; },
    .xSectorSize = [](sqlite3_file*) { return 0; },
    .xDeviceCharacteristics = [](sqlite3_file*) { return 0; },
};

int open_memory(sqlite3_vfs*, const char* name, sqlite3_file* file, int flags, int* given_flags) {
  void* address = nullptr;
  if ((flags & SQLITE_OPEN_MAIN_DB) == 0 || std::sscanf(name, "%p", &address) != 1) {
    return SQLITE_CANTOPEN;
  }
  new (file) OpenFile{{&methods}, static_cast<MemoryFile*>(address)};
  if (given_flags) *given_flags = flags;
  return SQLITE_OK;
}

// Clocks and randomness stay those of the system's.
const char* register_vfs() {
  static sqlite3_vfs vfs = *sqlite3_vfs_find(nullptr);
  vfs.zName = "redux-memory";
  vfs.szOsFile = sizeof(OpenFile);
  vfs.xOpen = open_memory;
  vfs.xDelete = [](sqlite3_vfs*, const char*, int) { return SQLITE_OK; };
  vfs.xAccess = [](sqlite3_vfs*, const char*, int, int* exists) {
    *exists = 0;
    return SQLITE_OK;
  };
  vfs.xFullPathname = [](sqlite3_vfs*, const char* name, int size, char* full) {
    std::snprintf(full, size, "%s", name);
    return SQLITE_OK;
  };
  sqlite3_vfs_register(&vfs, /*makeDflt=*/0);
  return vfs.zName;
}

}  // namespace

std::string MemoryFile::sqlite_name() const {
  std::string name(32, '\0');
  name.resize(std::snprintf(name.data(), name.size(), "%p", static_cast<const void*>(this)));
  return name;
}

const char* MemoryFile::sqlite_vfs() {
  static const char* const name = register_vfs();
  return name;
}

}  // namespace redux::db
