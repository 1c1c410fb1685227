#include "db/writer.hpp"

#include "db/bounds.hpp"
#include "db/checksum.hpp"

namespace redux::db {
namespace {

// A Timing that may be absent, as its three columns.
struct TimingColumns {
  explicit TimingColumns(const std::optional<Timing>& timing) {
    if (!timing) return;
    time_us = timing->time_us;
    noise_us = timing->noise_us;
    disturbed = timing->disturbed;
  }

  std::optional<double> time_us;
  double noise_us = 0;
  bool disturbed = false;
};

}  // namespace

Writer::Writer(Connection& connection)
    : connection_(connection), transaction_(connection, Access::write) {}

bool Writer::would_change_pin(const Winner& winner) {
  return statement(
             "SELECT count(*) FROM wins JOIN configs ON id = config_id "
             "WHERE (device_id, problem_id) = (?, ?) AND (pinned != ? OR pinned AND json != ?)")
             .bind(id_of(winner.device), id_of(winner.problem), winner.pinned, winner.config)
             .scalar() > 0;
}

bool Writer::has_clean_time(const Winner& winner) {
  return statement(
             "SELECT count(time_us) FROM wins "
             "WHERE (device_id, problem_id) = (?, ?) AND NOT disturbed")
             .bind(id_of(winner.device), id_of(winner.problem))
             .scalar() > 0;
}

bool Writer::has_clean_times(const Ladder& ladder) {
  return statement(
             "SELECT count(time_us) > 0 AND NOT max(disturbed) FROM ladder_steps "
             "WHERE (device_id, problem_id) = (?, ?)")
             .bind(id_of(ladder.device), id_of(ladder.problem))
             .scalar() > 0;
}

void Writer::put(const Winner& winner) {
  const TimingColumns timing(winner.timing);
  statement("REPLACE INTO wins VALUES (?, ?, ?, ?, ?, ?, ?, ?)")
      .bind(id_of(winner.device), id_of(winner.problem), id_of(winner.toolchain),
            id_of_config(winner.config), winner.pinned, timing.time_us, timing.noise_us,
            timing.disturbed)
      .next();
}

void Writer::put(const Cubin& cubin) {
  statement("REPLACE INTO cubins VALUES (?, ?, ?, ?, ?, ?, ?)")
      .bind(cubin.kernel, cubin.arch, cubin.cuda_major, cubin.templates, cubin.abi,
            Checksum().add(cubin.image).value(), cubin.image)
      .next();
}

void Writer::put(const Predictor& predictor) {
  const auto& [device, family, steps, toolchain, score] = predictor;
  std::string text;
  for (const std::string& step : steps) text += step + '\n';
  connection_.enforce(limits::predictor, text.size());
  statement("REPLACE INTO redux_predictors VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
      .bind(id_of(device), family.op, family.dtype, family.accumulator, family.layout,
            id_of(toolchain), score.fitted_shapes, score.judged_shapes, score.mean, score.worst,
            text)
      .next();
}

void Writer::put(const Table& table) {
  for (const Winner& winner : table.winners) put(winner);
  for (const Cubin& cubin : table.cubins) put(cubin);
  for (const Predictor& predictor : table.predictors) put(predictor);
  for (const auto& [name, source] : table.operators) {
    statement("REPLACE INTO operators VALUES (?, ?)").bind(name, source).next();
  }
}

void Writer::drop(const Winner& winner) {
  statement("DELETE FROM wins WHERE (device_id, problem_id, config_id) = (?, ?, ?)")
      .bind(id_of(winner.device), id_of(winner.problem), id_of_config(winner.config))
      .next();
}

void Writer::put(const TrialGroup& group) {
  const std::int64_t device_id = id_of(group.device);
  const std::int64_t problem_id = id_of(group.problem);
  const std::int64_t toolchain_id = id_of(group.toolchain);
  for (const Trial& trial : group.trials) {
    const TimingColumns screen(trial.screen);
    const TimingColumns final(trial.final);
    statement("REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
        .bind(device_id, problem_id, toolchain_id, id_of_config(trial.config), trial.outcome,
              trial.detail, screen.time_us, screen.noise_us, screen.disturbed, final.time_us,
              final.noise_us, final.disturbed, trial.chained_us, trial.resources.registers,
              trial.resources.shared_bytes, trial.resources.occupancy)
        .next();
  }
}

void Writer::put(const Ladder& ladder) {
  const std::int64_t device_id = id_of(ladder.device);
  const std::int64_t problem_id = id_of(ladder.problem);
  const std::int64_t toolchain_id = id_of(ladder.toolchain);
  statement("DELETE FROM ladder_steps WHERE (device_id, problem_id) = (?, ?)")
      .bind(device_id, problem_id)
      .next();
  int position = 0;
  for (const LadderStep& step : ladder.steps) {
    const TimingColumns timing(step.timing);
    statement("INSERT INTO ladder_steps VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")
        .bind(device_id, problem_id, toolchain_id, position++, step.label, step.name, step.outcome,
              step.detail, step.block_size, timing.time_us, timing.noise_us, timing.disturbed)
        .next();
  }
}

void Writer::commit(std::optional<std::uint64_t> seal) {
  statements_.clear();
  connection_.execute("DELETE FROM seal WHERE true");  // with no WHERE, it writes even when empty
  if (seal) connection_.query("INSERT INTO seal VALUES (?)", *seal).next();
  // What could not be read again is not stored.
  check_counts(connection_);
  connection_.enforce(limits::database_file, connection_.query("PRAGMA page_count").scalar() *
                                                 connection_.query("PRAGMA page_size").scalar());
  transaction_.commit();
}

Statement& Writer::statement(const std::string& sql) {
  return statements_.try_emplace(sql, connection_, sql).first->second;
}

std::int64_t Writer::intern(const std::string& table, const std::string& columns,
                            const auto&... values) {
  std::string marks = "?";
  for (std::size_t i = 1; i < sizeof...(values); ++i) marks += ", ?";
  statement("INSERT INTO " + table + " (" + columns + ") VALUES (" + marks +
            ") ON CONFLICT DO NOTHING")
      .bind(values...)
      .next();
  return statement("SELECT id FROM " + table + " WHERE (" + columns + ") = (" + marks + ")")
      .bind(values...)
      .scalar();
}

std::int64_t Writer::id_of(const Device& device) {
  const std::int64_t id =
      intern("devices", "name, arch, sm_count, l2_bytes, memory_gib", device.name, device.arch,
             device.sm_count, device.l2_bytes, device.memory_gib);
  // The highest that any file or driver gave, so that the order of writing makes no difference.
  statement("UPDATE devices SET peak_gbs = ?1 WHERE id = ?2 AND peak_gbs < ?1")
      .bind(device.peak_gbs, id)
      .next();
  return id;
}

std::int64_t Writer::id_of(const Problem& problem) {
  return intern("problems", "op, dtype, accumulator, mode, input_state, shape, size", problem.op,
                problem.dtype, problem.accumulator, problem.mode, problem.input, problem.shape,
                problem.size);
}

std::int64_t Writer::id_of(const Toolchain& toolchain) {
  return intern("toolchains", "templates, nvrtc, driver, method", toolchain.templates,
                toolchain.nvrtc, toolchain.driver, toolchain.method);
}

std::int64_t Writer::id_of_config(const std::string& json) {
  return intern("configs", "json", json);
}

}  // namespace redux::db
