// Owning wrappers over the SQLite calls that we use. Every failure throws an Error.
#pragma once

#include <chrono>
#include <concepts>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "db/busy_handler.hpp"
#include "db/limits.hpp"
#include "db/memory_file.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace redux::db {

// Its message starts with the file's name.
class Error : public std::runtime_error {
 public:
  Error(const std::filesystem::path& file, const std::string& cause)
      : std::runtime_error(file.string() + ": " + cause) {}
};

enum class Access {
  read,     // never changes the file
  recover,  // reads, but first rolls back what a killed writer left, if it may
  write,    // creates the file if need be
};

class Statement;

// For one thread at a time.
class Connection {
 public:
  // `timeout` is how long to wait for another process's lock. `while_waiting` may throw.
  Connection(std::filesystem::path file, Access access, std::chrono::milliseconds timeout,
             std::function<void()> while_waiting = {});
  // `name` is for errors.
  Connection(std::filesystem::path name, MemoryFile memory);

  const std::filesystem::path& file() const { return file_; }
  void execute(const std::string& script);

  void enforce(const limits::Limit& limit, std::size_t amount) const {
    if (amount > limit.most) throw Error(file_, limit.refusal());
  }

  // Reads the file's schema, within the limits. From then on, none of its views, triggers and
  // virtual tables runs.
  void load_schema();

  std::size_t length();
  // Throws if the file is too long, or ends within a page. SQLite notices only the loss of whole
  // ones.
  void check_length();

  // Prepares `sql` and binds the values to its parameters in order.
  template <class... Values>
  Statement query(std::string_view sql, const Values&... values);

 private:
  friend class Statement;
  friend class Transaction;
  void open(const char* name, Access access, const char* vfs);
  void check(int status) const;

  std::filesystem::path file_;
  std::unique_ptr<MemoryFile> memory_;
  std::unique_ptr<BusyHandler> busy_handler_;  // null for a file in memory, which has no locks
  std::unique_ptr<sqlite3, int (*)(sqlite3*)> handle_;
};

// Text to be read, and refused if it is too long.
struct Bounded {
  std::string& text;
  const limits::Limit& limit = limits::name;
};

class Statement {
 public:
  Statement(Connection& connection, std::string_view sql);

  // Starts the statement afresh with these parameters.
  template <class... Values>
  Statement& bind(const Values&... values) {
    reset();
    (bind_next(values), ...);
    return *this;
  }

  // Steps to the next row; false at the end.
  bool next();

  // Reads the row's next columns, in order.
  template <class... Values>
  void read(Values&&... values) {
    (read_next(values), ...);
  }

  // The row's column of this name, or 0 if it has none.
  std::int64_t integer(std::string_view name);

  // Runs a query for one integer.
  std::int64_t scalar();

 private:
  void reset();
  void bind_null();
  void bind_integer(std::int64_t value);
  void bind_next(double value);
  void bind_next(const std::string& value);
  void bind_next(const std::vector<std::uint8_t>& value);
  void bind_next(std::integral auto value) { bind_integer(static_cast<std::int64_t>(value)); }
  template <class T>
  void bind_next(const std::optional<T>& value) {
    value ? bind_next(*value) : bind_null();
  }

  std::int64_t read_integer();
  void read_next(double& value);
  void read_next(std::optional<double>& value);
  void read_next(std::string& value);
  void read_next(const Bounded& bounded);
  void read_next(std::vector<std::uint8_t>& value);
  template <std::integral T>
  void read_next(T& value) {
    value = static_cast<T>(read_integer());
  }

  Connection* connection_;
  std::unique_ptr<sqlite3_stmt, int (*)(sqlite3_stmt*)> handle_;
  int parameter_ = 0;
  int column_ = 0;
};

// Rolls back unless committed.
class Transaction {
 public:
  // A writer takes its lock at once: upgrading a read lock fails when writers compete.
  Transaction(Connection& connection, Access access);
  Transaction(const Transaction&) = delete;
  Transaction& operator=(const Transaction&) = delete;
  ~Transaction();

  void commit();

 private:
  Connection& connection_;
  bool is_open_ = true;
};

template <class... Values>
Statement Connection::query(std::string_view sql, const Values&... values) {
  Statement statement(*this, sql);
  statement.bind(values...);
  return statement;
}

}  // namespace redux::db
