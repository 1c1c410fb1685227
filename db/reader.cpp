#include "db/reader.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <string>
#include <unordered_map>

#include "db/bounds.hpp"
#include "db/checksum.hpp"
#include "db/schema.hpp"

namespace redux::db {
namespace {

[[noreturn]] void refuse_as_damaged(const Connection& connection, const std::string& what) {
  throw Error(connection.file(), what + "; restore the file, or make it afresh");
}

void read_record(Statement& row, std::string& config) { row.read(Bounded{config, limits::config}); }

void read_record(Statement& row, Device& device) {
  row.read(Bounded{device.name}, device.arch, device.sm_count, device.l2_bytes, device.memory_gib,
           device.peak_gbs);
}

void read_record(Statement& row, Problem& problem) {
  row.read(Bounded{problem.op}, Bounded{problem.dtype}, Bounded{problem.accumulator},
           Bounded{problem.mode}, Bounded{problem.input}, Bounded{problem.shape}, problem.size);
}

void read_record(Statement& row, Toolchain& toolchain) {
  row.read(Bounded{toolchain.templates}, toolchain.nvrtc, toolchain.driver,
           Bounded{toolchain.method});
}

void read_record(Statement& row, Operator& record) {
  row.read(Bounded{record.name}, Bounded{record.source, limits::operator_source});
}

// All but its image.
void read_record(Statement& row, Cubin& cubin) {
  row.read(Bounded{cubin.kernel}, cubin.arch, cubin.cuda_major, Bounded{cubin.templates},
           cubin.abi);
}

void read_record(Statement& row, std::optional<Timing>& timing) {
  std::optional<double> time_us;
  Timing read;
  row.read(time_us, read.noise_us, read.disturbed);
  if (time_us) timing = Timing{*time_us, read.noise_us, read.disturbed};
}

// All of a trial but its config.
const char* const trial_columns = R"sql(
    outcome, detail, registers, shared_bytes, occupancy, chained_us,
    screen_us, screen_noise_us, screen_disturbed, final_us, final_noise_us, final_disturbed )sql";

void read_record(Statement& row, Trial& trial) {
  row.read(trial.outcome, trial.detail, trial.resources.registers, trial.resources.shared_bytes,
           trial.resources.occupancy, trial.chained_us);
  read_record(row, trial.screen);
  read_record(row, trial.final);
}

// A table that others refer to by id. Joining here is quicker than in SQL, and unlike a join it
// notices a row that is missing.
template <class Record>
class Referred {
 public:
  Referred(Connection& connection, const std::string& table) : connection_(connection) {
    for (Statement row = connection.query("SELECT * FROM " + table + " NOT INDEXED"); row.next();) {
      std::int64_t id = 0;
      row.read(id);
      read_record(row, records_[id]);
    }
  }

  // The record whose id is the row's next column.
  const Record& next(Statement& row) const {
    std::int64_t id = 0;
    row.read(id);
    const auto found = records_.find(id);
    if (found == records_.end()) refuse_as_damaged(connection_, "a record is damaged");
    return found->second;
  }

 private:
  const Connection& connection_;
  std::unordered_map<std::int64_t, Record> records_;
};

struct Keys {
  explicit Keys(Connection& connection)
      : devices(connection, "devices"),
        problems(connection, "problems"),
        toolchains(connection, "toolchains"),
        configs(connection, "configs") {}

  Referred<Device> devices;
  Referred<Problem> problems;
  Referred<Toolchain> toolchains;
  Referred<std::string> configs;
};

// Only a table has a seal, so a database may hold any number where damage or SQL has been.
bool is_amount(double number) { return std::isfinite(number) && number >= 0; }

bool is_sound(const Device& device) {
  return is_amount(device.peak_gbs) && std::size_t(device.sm_count) <= limits::sm_count.most;
}

bool is_sound(const Winner& winner) {
  const std::optional<Timing>& timing = winner.timing;
  return winner.problem.size > 0 && is_sound(winner.device) &&
         (!timing ||
          (is_amount(timing->time_us) && timing->time_us > 0 && is_amount(timing->noise_us)));
}

std::vector<Winner> read_winners(Connection& connection, const Keys& keys) {
  std::vector<Winner> winners;
  winners.reserve(connection.query("SELECT sum(1) FROM wins NOT INDEXED").scalar());
  Statement row = connection.query(R"sql(
      SELECT device_id, problem_id, config_id, toolchain_id, time_us, noise_us, disturbed, pinned
      FROM wins NOT INDEXED)sql");
  while (row.next()) {
    Winner& winner =
        winners.emplace_back(Winner{keys.devices.next(row), keys.problems.next(row),
                                    keys.configs.next(row), keys.toolchains.next(row)});
    read_record(row, winner.timing);
    row.read(winner.pinned);
    if (!is_sound(winner)) refuse_as_damaged(connection, "a winner is damaged");
  }
  if (!std::ranges::is_sorted(winners, {}, &Winner::key)) {
    std::ranges::sort(winners, {}, &Winner::key);
  }
  return winners;
}

std::vector<Cubin> read_cubins(Connection& connection) {
  Statement row = connection.query(
      "SELECT kernel, arch, cuda_major, templates, abi, image, checksum FROM cubins NOT INDEXED");
  std::vector<Cubin> cubins;
  while (row.next()) {
    Cubin& cubin = cubins.emplace_back();
    std::uint64_t checksum = 0;
    read_record(row, cubin);
    row.read(cubin.image, checksum);
    // The driver takes an image without its length, and may crash on a damaged one.
    if (Checksum().add(cubin.image).value() != checksum) {
      refuse_as_damaged(connection, "the kernel " + cubin.kernel + " is damaged");
    }
  }
  std::ranges::sort(cubins, {}, &Cubin::key);
  return cubins;
}

std::vector<Operator> read_operators(Connection& connection) {
  std::vector<Operator> operators;
  for (Statement row = connection.query("SELECT name, source FROM operators NOT INDEXED");
       row.next();) {
    read_record(row, operators.emplace_back());
  }
  std::ranges::sort(operators, {}, &Operator::key);
  return operators;
}

std::vector<Predictor> read_predictors(Connection& connection, const Keys& keys) {
  if (!keeps_predictors(connection)) return {};
  Statement row = connection.query(R"sql(
      SELECT device_id, toolchain_id, op, dtype, accumulator, layout, fitted_shapes, judged_shapes,
             mean, worst, steps
      FROM redux_predictors NOT INDEXED)sql");
  std::vector<Predictor> predictors;
  while (row.next()) {
    auto& [device, family, steps, toolchain, score] = predictors.emplace_back(
        Predictor{.device = keys.devices.next(row), .toolchain = keys.toolchains.next(row)});
    std::string text;
    row.read(Bounded{family.op}, Bounded{family.dtype}, Bounded{family.accumulator},
             Bounded{family.layout}, score.fitted_shapes, score.judged_shapes, score.mean,
             score.worst, Bounded{text, limits::predictor});
    if (!is_sound(device) || !is_amount(score.mean) || !is_amount(score.worst))
      refuse_as_damaged(connection, "a predictor is damaged");
    std::istringstream lines(text);
    for (std::string line; std::getline(lines, line);) steps.push_back(line);
  }
  std::ranges::sort(predictors, {}, &Predictor::key);
  return predictors;
}

std::vector<TrialGroup> read_trial_groups(Connection& connection, const Keys& keys) {
  Statement row =
      connection.query(std::string("SELECT device_id, problem_id, toolchain_id, config_id,") +
                       trial_columns + "FROM trials ORDER BY device_id, problem_id, toolchain_id");
  std::vector<TrialGroup> groups;
  while (row.next()) {
    TrialGroup group{keys.devices.next(row), keys.problems.next(row), keys.toolchains.next(row)};
    if (groups.empty() || groups.back().key() != group.key()) groups.push_back(std::move(group));
    read_record(row, groups.back().trials.emplace_back(Trial{keys.configs.next(row)}));
  }
  return groups;
}

std::vector<Ladder> read_ladders(Connection& connection, const Keys& keys) {
  Statement row = connection.query(R"sql(
      SELECT device_id, problem_id, toolchain_id, label, name, outcome, detail, block_size,
             time_us, noise_us, disturbed
      FROM ladder_steps ORDER BY device_id, problem_id, position)sql");
  std::vector<Ladder> ladders;
  while (row.next()) {
    Ladder ladder{keys.devices.next(row), keys.problems.next(row), keys.toolchains.next(row)};
    if (ladders.empty() || ladders.back().key() != ladder.key())
      ladders.push_back(std::move(ladder));
    LadderStep& step = ladders.back().steps.emplace_back();
    row.read(step.label, step.name, step.outcome, step.detail, step.block_size);
    read_record(row, step.timing);
  }
  return ladders;
}

// Reads the records, and keeps none.
template <class Record>
void skim(Connection& connection, const std::string& columns, const std::string& table) {
  Record record;
  Statement row = connection.query("SELECT " + columns + " FROM " + table + " NOT INDEXED");
  while (row.next()) read_record(row, record);
}

void check_limits(Connection& connection) {
  check_counts(connection);
  // A large file could fill the memory before the reading came to a text that is too long.
  if (connection.length() < 24 * limits::mib) return;
  skim<Toolchain>(connection, "templates, nvrtc, driver, method", "toolchains");
  skim<Operator>(connection, "name, source", "operators");
  skim<Cubin>(connection, "kernel, arch, cuda_major, templates, abi", "cubins");
  skim<std::string>(connection, "json", "configs");
  skim<Problem>(connection, "op, dtype, accumulator, mode, input_state, shape, size", "problems");
}

// Runs none of the file's own SQL.
void check_integrity(Connection& connection) {
  connection.execute("PRAGMA ignore_check_constraints = ON");
  std::string verdict;
  Statement row = connection.query(has_computed_index(connection) ? "PRAGMA quick_check(1)"
                                                                  : "PRAGMA integrity_check(1)");
  if (row.next()) row.read(verdict);
  connection.execute("PRAGMA ignore_check_constraints = OFF");
  if (verdict != "ok") refuse_as_damaged(connection, "the file is damaged");
}

template <class Record>
bool has_repeats(const std::vector<Record>& sorted) {
  return std::ranges::adjacent_find(sorted, {}, &Record::key) != sorted.end();
}

Table read_checked_table(Connection& connection, const Keys& keys) {
  Table table{read_winners(connection, keys), read_cubins(connection), read_operators(connection),
              read_predictors(connection, keys)};
  if (has_repeats(table.winners) || has_repeats(table.cubins) || has_repeats(table.operators) ||
      has_repeats(table.predictors)) {
    refuse_as_damaged(connection, "a record stands twice");
  }
  if (const auto seal = read_seal(connection); seal && *seal != seal_of(table)) {
    refuse_as_damaged(connection, "the table is damaged, or was changed after its export");
  }
  return table;
}

void add_to(Checksum& sum, const Device& device) {
  sum.add(device.name, device.arch, device.sm_count, device.l2_bytes, device.memory_gib,
          device.peak_gbs);
}

void add_to(Checksum& sum, const Toolchain& toolchain) {
  sum.add(toolchain.templates, toolchain.nvrtc, toolchain.driver, toolchain.method);
}

}  // namespace

std::uint64_t seal_of(const Table& table) {
  Checksum sum;
  for (const auto& [device, problem, config, toolchain, timing, pinned] : table.winners) {
    add_to(sum, device);
    sum.add(problem.op, problem.dtype, problem.accumulator, problem.mode, problem.input,
            problem.shape, problem.size, config, pinned);
    add_to(sum, toolchain);
    if (timing) sum.add(timing->time_us, timing->noise_us, timing->disturbed);
  }
  // An image has a checksum of its own.
  for (const Cubin& cubin : table.cubins) {
    sum.add(cubin.kernel, cubin.arch, cubin.cuda_major, cubin.templates, cubin.abi);
  }
  for (const auto& [name, source] : table.operators) sum.add(name, source);
  for (const auto& [device, family, steps, toolchain, score] : table.predictors) {
    add_to(sum, device);
    sum.add(family.op, family.dtype, family.accumulator, family.layout);
    for (const std::string& step : steps) sum.add(step);
    add_to(sum, toolchain);
    sum.add(score.fitted_shapes, score.judged_shapes, score.mean, score.worst);
  }
  return sum.value();
}

std::optional<std::uint64_t> read_seal(Connection& connection) {
  Statement row = connection.query("SELECT checksum FROM seal");
  if (!row.next()) return std::nullopt;
  std::uint64_t checksum = 0;
  row.read(checksum);
  return checksum;
}

Table read_table(Connection& connection) {
  // Each page is read once, and fresh memory for a cache would take longer than the reading.
  connection.execute("PRAGMA cache_size = 16");
  check_limits(connection);
  return read_checked_table(connection, Keys(connection));
}

Contents read_contents(Connection& connection) {
  check_limits(connection);
  check_integrity(connection);
  const Keys keys(connection);
  return {read_checked_table(connection, keys), read_trial_groups(connection, keys),
          read_ladders(connection, keys)};
}

std::vector<Trial> read_trials(Connection& connection, const Device& device, const Problem& problem,
                               const Toolchain& toolchain) {
  Statement row = connection.query(
      std::string("SELECT json,") + trial_columns + R"sql(
      FROM trials
      JOIN devices ON devices.id = device_id
      JOIN problems ON problems.id = problem_id
      JOIN toolchains ON toolchains.id = toolchain_id
      JOIN configs ON configs.id = config_id
      WHERE (name, arch, sm_count, l2_bytes, memory_gib) = (?, ?, ?, ?, ?)
        AND (op, dtype, accumulator, mode, input_state, shape, size) = (?, ?, ?, ?, ?, ?, ?)
        AND (templates, nvrtc, driver, method) = (?, ?, ?, ?))sql",
      device.name, device.arch, device.sm_count, device.l2_bytes, device.memory_gib, problem.op,
      problem.dtype, problem.accumulator, problem.mode, problem.input, problem.shape, problem.size,
      toolchain.templates, toolchain.nvrtc, toolchain.driver, toolchain.method);
  std::vector<Trial> trials;
  while (row.next()) {
    row.read(trials.emplace_back().config);
    read_record(row, trials.back());
  }
  return trials;
}

}  // namespace redux::db
