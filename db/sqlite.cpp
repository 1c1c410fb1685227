#include "db/sqlite.hpp"

#include <fcntl.h>
#include <sqlite3.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

#include "db/shell.hpp"

namespace redux::db {
namespace {

int open_flags(Access access) {
  switch (access) {
    case Access::read: return SQLITE_OPEN_READONLY;
    case Access::recover: return SQLITE_OPEN_READWRITE;
    case Access::write: break;
  }
  return SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE;
}

// Where it cannot create the file, SQLite tries to read it, and reports only that there is none.
void check_creatable(const std::filesystem::path& file) {
  const std::filesystem::path folder = (std::filesystem::path(".") / file).parent_path();
  if (access(file.c_str(), F_OK) == 0 || faccessat(AT_FDCWD, folder.c_str(), W_OK, AT_EACCESS) == 0)
    return;
  const std::string cause = std::generic_category().message(errno);
  throw Error(file, "cannot create it in that folder: " + cause);
}

std::string describe_failure(sqlite3* handle, int status, const std::string& file) {
  const int code = sqlite3_extended_errcode(handle);
  if (code == SQLITE_READONLY_ROLLBACK) {
    return "a writer was killed in the middle of a commit; to mend it, run `redux-tune show --db " +
           shell_word(file) + "` as a user who may write to it";
  }
  switch (status) {
    case SQLITE_TOOBIG: return limits::value.refusal();
    case SQLITE_NOTADB: return "not a redux database or table";
    case SQLITE_CORRUPT: return "the file is damaged or cut short; restore it, or make it afresh";
    case SQLITE_BUSY: return "another process keeps it locked; try again when that has ended";
    case SQLITE_READONLY: return "cannot write to the file or its folder; check their permissions";
    case SQLITE_FULL: return "the disk is full";
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
      if (const int cause = sqlite3_system_errno(handle); cause != 0) {
        return std::string(sqlite3_errstr(status)) + ": " + std::generic_category().message(cause);
      }
      // SQLite forgets the cause of a failed commit.
      if (code == SQLITE_IOERR_WRITE || code == SQLITE_IOERR_FSYNC) {
        return "a write failed; check that the disk and your quota have room";
      }
      break;
    default: break;
  }
  return sqlite3_errmsg(handle);
}

}  // namespace

Connection::Connection(std::filesystem::path file, Access access, std::chrono::milliseconds timeout,
                       std::function<void()> while_waiting)
    : file_(std::move(file)),
      busy_handler_(std::make_unique<BusyHandler>(timeout, std::move(while_waiting))),
      handle_(nullptr, sqlite3_close_v2) {
  std::error_code ignored;
  if (std::filesystem::is_directory(file_, ignored)) throw Error(file_, "is a folder; name a file");
  if (std::filesystem::is_other(file_, ignored))
    throw Error(file_, "is a pipe or a device; name a file");
  if (access == Access::write) check_creatable(file_);

  // The prefix keeps SQLite from giving ":memory:" and "file:..." their special meanings.
  open((std::filesystem::path(".") / file_).c_str(), access, nullptr);
  const auto pause = [](void* waiter, int pauses_so_far) {
    return int(static_cast<BusyHandler*>(waiter)->pause(pauses_so_far));
  };
  check(sqlite3_busy_handler(handle_.get(), pause, busy_handler_.get()));
}

Connection::Connection(std::filesystem::path name, MemoryFile memory)
    : file_(std::move(name)),
      memory_(std::make_unique<MemoryFile>(memory)),
      handle_(nullptr, sqlite3_close_v2) {
  open(memory_->sqlite_name().c_str(), memory.storage ? Access::write : Access::read,
       MemoryFile::sqlite_vfs());
  if (memory.storage) execute("PRAGMA journal_mode = MEMORY");
}

void Connection::open(const char* name, Access access, const char* vfs) {
  sqlite3* handle = nullptr;
  const int status = sqlite3_open_v2(name, &handle, open_flags(access) | SQLITE_OPEN_NOMUTEX, vfs);
  handle_.reset(handle);
  check(status);
  // The file may be somebody else's.
  check(sqlite3_db_config(handle, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr));
  check(sqlite3_db_config(handle, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, nullptr));
  // Replacing a record must not cascade into the user's own tables.
  check(sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_FKEY, 0, nullptr));
  sqlite3_limit(handle, SQLITE_LIMIT_LENGTH, limits::value.most);
  execute("PRAGMA temp_store = MEMORY");  // there may be no folder that we can write to
}

void Connection::load_schema() {
  sqlite3* handle = handle_.get();
  check(sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, nullptr));
  check(sqlite3_db_config(handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, nullptr));
  check(sqlite3_drop_modules(handle, nullptr));
  sqlite3_limit(handle, SQLITE_LIMIT_SQL_LENGTH, limits::definition.most);

  // SQLite parses every entry before it will count them, and takes about seven steps for each.
  constexpr int most_steps = 15 * limits::schema_entries.most;
  sqlite3_progress_handler(
      handle, most_steps, [](void*) { return 1; }, nullptr);
  const int status =
      sqlite3_exec(handle, "SELECT 1 FROM sqlite_master LIMIT 0", nullptr, nullptr, nullptr);
  sqlite3_progress_handler(handle, 0, nullptr, nullptr);
  if (status == SQLITE_INTERRUPT) throw Error(file_, limits::schema_entries.refusal());
  // A definition that is too long is reported as damage.
  if (std::string_view(sqlite3_errmsg(handle)).ends_with(sqlite3_errstr(SQLITE_TOOBIG))) {
    throw Error(file_, limits::definition.refusal());
  }
  check(status);
  enforce(limits::schema_entries, query("SELECT count(*) FROM sqlite_master").scalar());
}

std::size_t Connection::length() {
  sqlite3_file* file = nullptr;
  sqlite3_int64 length = 0;
  check(sqlite3_file_control(handle_.get(), "main", SQLITE_FCNTL_FILE_POINTER, &file));
  check(file->pMethods->xFileSize(file, &length));
  return length;
}

void Connection::check_length() {
  const std::size_t bytes = length();
  enforce(limits::database_file, bytes);
  if (bytes % query("PRAGMA page_size").scalar() != 0) check(SQLITE_CORRUPT);
}

void Connection::execute(const std::string& script) {
  check(sqlite3_exec(handle_.get(), script.c_str(), nullptr, nullptr, nullptr));
}

void Connection::check(int status) const {
  if (status == SQLITE_OK) return;
  if (busy_handler_) busy_handler_->rethrow();
  throw Error(file_, describe_failure(handle_.get(), status, file_));
}

Statement::Statement(Connection& connection, std::string_view sql)
    : connection_(&connection), handle_(nullptr, sqlite3_finalize) {
  sqlite3_stmt* handle = nullptr;
  connection.check(sqlite3_prepare_v2(connection.handle_.get(), sql.data(),
                                      static_cast<int>(sql.size()), &handle, nullptr));
  handle_.reset(handle);
}

bool Statement::next() {
  column_ = 0;
  const int status = sqlite3_step(handle_.get());
  if (status != SQLITE_ROW && status != SQLITE_DONE) connection_->check(status);
  return status == SQLITE_ROW;
}

std::int64_t Statement::integer(std::string_view name) {
  for (column_ = 0; column_ < sqlite3_column_count(handle_.get()); ++column_) {
    if (sqlite3_column_name(handle_.get(), column_) == name) return read_integer();
  }
  return 0;
}

std::int64_t Statement::scalar() {
  if (!next()) throw Error(connection_->file(), "a row that must exist is missing");
  const std::int64_t value = read_integer();
  reset();
  return value;
}

void Statement::reset() {
  sqlite3_reset(handle_.get());
  parameter_ = 0;
}

void Statement::bind_null() { connection_->check(sqlite3_bind_null(handle_.get(), ++parameter_)); }

void Statement::bind_integer(std::int64_t value) {
  connection_->check(sqlite3_bind_int64(handle_.get(), ++parameter_, value));
}

void Statement::bind_next(double value) {
  connection_->check(sqlite3_bind_double(handle_.get(), ++parameter_, value));
}

void Statement::bind_next(const std::string& value) {
  connection_->check(sqlite3_bind_text64(handle_.get(), ++parameter_, value.data(), value.size(),
                                         SQLITE_TRANSIENT, SQLITE_UTF8));
}

void Statement::bind_next(const std::vector<std::uint8_t>& value) {
  connection_->check(sqlite3_bind_blob64(handle_.get(), ++parameter_, value.data(), value.size(),
                                         SQLITE_TRANSIENT));
}

std::int64_t Statement::read_integer() { return sqlite3_column_int64(handle_.get(), column_++); }

void Statement::read_next(double& value) {
  value = sqlite3_column_double(handle_.get(), column_++);
}

void Statement::read_next(std::optional<double>& value) {
  const bool is_null = sqlite3_column_type(handle_.get(), column_) == SQLITE_NULL;
  read_next(value.emplace());
  if (is_null) value.reset();
}

void Statement::read_next(std::string& value) {
  const unsigned char* text = sqlite3_column_text(handle_.get(), column_);
  value.assign(text, text + sqlite3_column_bytes(handle_.get(), column_++));
}

void Statement::read_next(const Bounded& bounded) {
  read_next(bounded.text);
  connection_->enforce(bounded.limit, bounded.text.size());
}

void Statement::read_next(std::vector<std::uint8_t>& value) {
  const auto* bytes = static_cast<const std::uint8_t*>(sqlite3_column_blob(handle_.get(), column_));
  value.assign(bytes, bytes + sqlite3_column_bytes(handle_.get(), column_++));
}

Transaction::Transaction(Connection& connection, Access access) : connection_(connection) {
  connection_.execute(access == Access::write ? "BEGIN IMMEDIATE" : "BEGIN");
}

Transaction::~Transaction() {
  if (is_open_) sqlite3_exec(connection_.handle_.get(), "ROLLBACK", nullptr, nullptr, nullptr);
}

void Transaction::commit() {
  connection_.execute("COMMIT");
  is_open_ = false;
}

}  // namespace redux::db
