#include "db/database.hpp"

#include <algorithm>
#include <system_error>

#include "db/bounds.hpp"
#include "db/reader.hpp"
#include "db/schema.hpp"
#include "db/writer.hpp"

namespace redux::db {
namespace {

const std::filesystem::path& prepare(const std::filesystem::path& file, Access access) {
  if (file.empty()) throw Error("''", "the file name is empty");
  std::error_code failure;
  if (access == Access::write && file.has_parent_path()) {
    std::filesystem::create_directories(file.parent_path(), failure);
    if (failure) throw Error(file, "cannot create its folder: " + failure.message());
  }
  if (access != Access::write && !std::filesystem::exists(file, failure) && !failure) {
    throw Error(file, "no such file");
  }
  return file;
}

// Before anything else is asked of the file.
void admit(Connection& connection, Access access) {
  {
    const Transaction snapshot(connection, Access::read);
    connection.load_schema();
    if (stored_format_version(connection) > 0) check_stored(connection);
  }
  if (access == Access::write) migrate(connection);
}

}  // namespace

Database::Database(const std::filesystem::path& file, Access access,
                   std::chrono::milliseconds timeout)
    : connection_(prepare(file, access), access, timeout) {
  admit(connection_, access);
}

Database::Database(const std::filesystem::path& file, Access access,
                   std::function<void()> while_waiting)
    : connection_(prepare(file, access), access, usual_timeout, std::move(while_waiting)) {
  admit(connection_, access);
}

Database::Database(const std::string& name, std::string_view image)
    : connection_(name, MemoryFile{image}) {
  admit(connection_, Access::read);
}

Database& Database::require_filled() {
  if (stored_format_version(connection_) == 0) {
    throw Error(connection_.file(), "the file is empty; was it cut short in copying?");
  }
  return *this;
}

bool Database::is_sealed() {
  const Transaction snapshot(connection_, Access::read);
  return stored_format_version(connection_) > 0 && read_seal(connection_);
}

Table Database::table() {
  const Transaction snapshot(connection_, Access::read);
  return stored_format_version(connection_) == 0 ? Table{} : read_table(connection_);
}

Contents Database::contents() {
  const Transaction snapshot(connection_, Access::read);
  return stored_format_version(connection_) == 0 ? Contents{} : read_contents(connection_);
}

std::vector<Trial> Database::trials(const Device& device, const Problem& problem,
                                    const Toolchain& toolchain) {
  const Transaction snapshot(connection_, Access::read);
  if (stored_format_version(connection_) == 0) return {};
  return read_trials(connection_, device, problem, toolchain);
}

void Database::store(const TrialGroup& group) {
  Writer writer(connection_);
  writer.put(group);
  writer.commit();
}

bool Database::store(const Ladder& ladder) {
  Writer writer(connection_);
  const bool is_disturbed = std::ranges::any_of(
      ladder.steps, [](const LadderStep& step) { return step.timing && step.timing->disturbed; });
  if (is_disturbed && writer.has_clean_times(ladder)) return false;
  writer.put(ladder);
  writer.commit();
  return true;
}

void Database::store(Table table) {
  Writer writer(connection_);
  std::erase_if(table.winners, [&](const Winner& winner) {
    const bool is_disturbed = winner.timing && winner.timing->disturbed;
    return writer.would_change_pin(winner) || (is_disturbed && writer.has_clean_time(winner));
  });
  writer.put(table);
  writer.commit();
}

void Database::supplement(TrialGroup group) {
  Writer writer(connection_);
  for (const Trial& stored :
       read_trials(connection_, group.device, group.problem, group.toolchain)) {
    const auto trial = std::ranges::find(group.trials, stored.config, &Trial::config);
    if (trial == group.trials.end() || trial->outcome != "ok" || stored.outcome != "ok") continue;
    if (!supersedes(trial->screen, stored.screen)) trial->screen = stored.screen;
    if (!supersedes(trial->final, stored.final)) {
      trial->final = stored.final;
      trial->chained_us = stored.chained_us;
    }
  }
  writer.put(group);
  writer.commit();
}

void Database::drop(const Winner& winner) {
  Writer writer(connection_);
  writer.drop(winner);
  writer.commit();
}

void Database::update(const std::function<Contents(const Contents&)>& change) {
  Writer writer(connection_);
  const Contents changed = change(read_contents(connection_));
  writer.put(changed.table);
  for (const TrialGroup& group : changed.trials) writer.put(group);
  for (const Ladder& ladder : changed.ladders) writer.put(ladder);
  writer.commit();
}

std::string table_image(Table table) {
  std::ranges::sort(table.winners, {}, &Winner::key);
  std::ranges::sort(table.cubins, {}, &Cubin::key);
  std::ranges::sort(table.operators, {}, &Operator::key);
  std::ranges::sort(table.predictors, {}, &Predictor::key);

  std::string image;
  Connection connection("a new table", MemoryFile{{}, &image});
  // Builds of SQLite differ in these defaults.
  connection.execute("PRAGMA page_size = 4096; PRAGMA auto_vacuum = 0; PRAGMA secure_delete = 1");
  migrate(connection);
  Writer writer(connection);
  writer.put(table);
  writer.commit(seal_of(read_table(connection)));
  return image;
}

}  // namespace redux::db
