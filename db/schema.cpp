#include "db/schema.hpp"

#include <array>
#include <string>

namespace redux::db {
namespace {

// Entry i takes a file from version i to i + 1. A released entry never changes.
// Users may have tables of their own, so the name of a later one starts with "redux_".
// No STRICT tables and no WAL: they would shut out RHEL 9, network folders and read-only folders.
constexpr std::array<const char*, format_version> migrations = {R"sql(
CREATE TABLE devices (
  id INTEGER PRIMARY KEY,
  name TEXT NOT NULL,
  arch INTEGER NOT NULL,
  sm_count INTEGER NOT NULL,
  l2_bytes INTEGER NOT NULL,
  memory_gib INTEGER NOT NULL,
  peak_gbs REAL NOT NULL DEFAULT 0,
  UNIQUE (name, arch, sm_count, l2_bytes, memory_gib)
);
CREATE TABLE problems (
  id INTEGER PRIMARY KEY,
  op TEXT NOT NULL,
  dtype TEXT NOT NULL,
  accumulator TEXT NOT NULL,
  mode TEXT NOT NULL,
  input_state TEXT NOT NULL,
  shape TEXT NOT NULL,
  size INTEGER NOT NULL CHECK (size > 0),
  UNIQUE (op, dtype, accumulator, mode, input_state, shape, size)
);
CREATE TABLE configs (
  id INTEGER PRIMARY KEY,
  json TEXT NOT NULL UNIQUE
);
CREATE TABLE toolchains (
  id INTEGER PRIMARY KEY,
  templates TEXT NOT NULL,
  nvrtc INTEGER NOT NULL,
  driver INTEGER NOT NULL,
  method TEXT NOT NULL,
  UNIQUE (templates, nvrtc, driver, method)
);
CREATE TABLE trials (
  device_id INTEGER NOT NULL REFERENCES devices,
  problem_id INTEGER NOT NULL REFERENCES problems,
  toolchain_id INTEGER NOT NULL REFERENCES toolchains,
  config_id INTEGER NOT NULL REFERENCES configs,
  outcome TEXT NOT NULL,
  detail TEXT NOT NULL,
  screen_us REAL,
  screen_noise_us REAL NOT NULL,
  screen_disturbed INTEGER NOT NULL,
  final_us REAL,
  final_noise_us REAL NOT NULL,
  final_disturbed INTEGER NOT NULL,
  chained_us REAL,
  registers INTEGER NOT NULL,
  shared_bytes INTEGER NOT NULL,
  occupancy REAL NOT NULL,
  PRIMARY KEY (device_id, problem_id, toolchain_id, config_id)
) WITHOUT ROWID;
CREATE TABLE wins (
  device_id INTEGER NOT NULL REFERENCES devices,
  problem_id INTEGER NOT NULL REFERENCES problems,
  toolchain_id INTEGER NOT NULL REFERENCES toolchains,
  config_id INTEGER NOT NULL REFERENCES configs,
  pinned INTEGER NOT NULL,
  time_us REAL CHECK (time_us > 0),
  noise_us REAL NOT NULL,
  disturbed INTEGER NOT NULL,
  PRIMARY KEY (device_id, problem_id)
) WITHOUT ROWID;
CREATE TABLE cubins (
  kernel TEXT NOT NULL,
  arch INTEGER NOT NULL,
  cuda_major INTEGER NOT NULL,
  templates TEXT NOT NULL,
  abi INTEGER NOT NULL,
  checksum INTEGER NOT NULL,
  image BLOB NOT NULL,
  PRIMARY KEY (kernel, arch, cuda_major)
);
CREATE TABLE operators (
  name TEXT PRIMARY KEY,
  source TEXT NOT NULL
) WITHOUT ROWID;
CREATE TABLE ladder_steps (
  device_id INTEGER NOT NULL REFERENCES devices,
  problem_id INTEGER NOT NULL REFERENCES problems,
  toolchain_id INTEGER NOT NULL REFERENCES toolchains,
  position INTEGER NOT NULL,
  label TEXT NOT NULL,
  name TEXT NOT NULL,
  outcome TEXT NOT NULL,
  detail TEXT NOT NULL,
  block_size INTEGER NOT NULL,
  time_us REAL CHECK (time_us > 0),
  noise_us REAL NOT NULL,
  disturbed INTEGER NOT NULL,
  PRIMARY KEY (device_id, problem_id, position)
) WITHOUT ROWID;
CREATE TABLE seal (
  checksum INTEGER NOT NULL
);
CREATE VIEW winners AS
  SELECT name AS device, op, dtype, accumulator, mode, input_state, shape, size,
         round(time_us, 2) AS time_us, pinned, json AS config,
         arch, sm_count, l2_bytes, memory_gib
  FROM wins
  JOIN devices ON devices.id = device_id
  JOIN problems ON problems.id = problem_id
  JOIN configs ON configs.id = config_id
  ORDER BY device, op, dtype, accumulator, mode, input_state, shape, size;
)sql",
                                                                R"sql(
CREATE TABLE redux_predictors (
  device_id INTEGER NOT NULL REFERENCES devices,
  op TEXT NOT NULL,
  dtype TEXT NOT NULL,
  accumulator TEXT NOT NULL,
  layout TEXT NOT NULL,
  toolchain_id INTEGER NOT NULL REFERENCES toolchains,
  fitted_shapes INTEGER NOT NULL,
  judged_shapes INTEGER NOT NULL,
  mean REAL NOT NULL,
  worst REAL NOT NULL,
  steps TEXT NOT NULL,
  PRIMARY KEY (device_id, op, dtype, accumulator, layout)
);
)sql"};

}  // namespace

std::string too_new(std::int64_t version) {
  return "has format " + std::to_string(version) + ", and this redux reads up to " +
         std::to_string(format_version) + "; upgrade redux";
}

int stored_format_version(Connection& connection) {
  const auto id = connection.query("PRAGMA application_id").scalar();
  const auto version = connection.query("PRAGMA user_version").scalar();
  if (id == 0 && connection.query("SELECT count(*) FROM sqlite_master").scalar() == 0) return 0;
  if (id != application_id || version < 1) {
    throw Error(connection.file(), "an SQLite file, but not one of redux's; name another file");
  }
  if (version > format_version) throw Error(connection.file(), too_new(version));
  connection.check_length();
  return static_cast<int>(version);
}

bool keeps_predictors(Connection& connection) { return stored_format_version(connection) >= 2; }

void migrate(Connection& connection) {
  Transaction transaction(connection, Access::write);
  for (int version = stored_format_version(connection); version < format_version; ++version) {
    connection.execute(migrations.at(version));
    connection.execute("PRAGMA application_id = " + std::to_string(application_id));
    connection.execute("PRAGMA user_version = " + std::to_string(version + 1));
  }
  transaction.commit();
}

}  // namespace redux::db
