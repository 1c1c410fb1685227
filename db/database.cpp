#include "db/database.hpp"

#include <system_error>

#include "db/checksum.hpp"
#include "db/schema.hpp"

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

// A Timing that may be absent, as its three columns.
struct TimingColumns {
  std::optional<double> time_us;
  double noise_us = 0;
  bool disturbed = false;

  static TimingColumns of(const std::optional<Timing>& timing) {
    if (!timing) return {};
    return {timing->time_us, timing->noise_us, timing->disturbed};
  }

  static std::optional<Timing> read(Statement& row) {
    TimingColumns columns;
    row.read(columns.time_us, columns.noise_us, columns.disturbed);
    if (!columns.time_us) return std::nullopt;
    return Timing{*columns.time_us, columns.noise_us, columns.disturbed};
  }
};

}  // namespace

Database::Database(const std::filesystem::path& file, Access access,
                   std::chrono::milliseconds patience)
    : connection_(prepare(file, access), access, patience) {
  if (access == Access::write) migrate(connection_);
}

Table Database::table() {
  const Transaction snapshot(connection_, Access::read);
  if (stored_format_version(connection_) == 0) return {};
  return {read_winners(), read_cubins()};
}

std::vector<Winner> Database::read_winners() {
  Statement row = connection_.query(R"sql(
      SELECT name, arch, sm_count, l2_bytes, memory_gib, peak_gbs,
             op, dtype, accumulator, mode, input, size, json,
             templates, nvrtc, driver, method, time_us, noise_us, disturbed
      FROM wins
      JOIN devices ON devices.id = device_id
      JOIN problems ON problems.id = problem_id
      JOIN configs ON configs.id = config_id
      JOIN toolchains ON toolchains.id = toolchain_id
      ORDER BY name, arch, sm_count, l2_bytes, memory_gib,
               op, dtype, accumulator, mode, input, size)sql");
  std::vector<Winner> winners;
  while (row.next()) {
    auto& [device, problem, config, toolchain, timing] = winners.emplace_back();
    row.read(device.name, device.arch, device.sm_count, device.l2_bytes, device.memory_gib,
             device.peak_gbs);
    row.read(problem.op, problem.dtype, problem.accumulator, problem.mode, problem.input,
             problem.size, config);
    row.read(toolchain.templates, toolchain.nvrtc, toolchain.driver, toolchain.method);
    row.read(timing.time_us, timing.noise_us, timing.disturbed);
  }
  return winners;
}

std::vector<Cubin> Database::read_cubins() {
  Statement row = connection_.query(
      "SELECT kernel, arch, cuda_major, templates, abi, image, checksum FROM cubins "
      "ORDER BY kernel, arch, cuda_major");
  std::vector<Cubin> cubins;
  while (row.next()) {
    Cubin& cubin = cubins.emplace_back();
    std::uint64_t checksum = 0;
    row.read(cubin.kernel, cubin.arch, cubin.cuda_major, cubin.templates, cubin.abi, cubin.image,
             checksum);
    // The driver takes an image without its length, and may crash on a damaged one.
    if (Checksum().add(cubin.image).value() != checksum) {
      throw Error(connection_.file(), "the kernel " + cubin.kernel + " is damaged");
    }
  }
  return cubins;
}

std::vector<Trial> Database::trials(const Device& device, const Problem& problem,
                                    const Toolchain& toolchain) {
  const Transaction snapshot(connection_, Access::read);
  if (stored_format_version(connection_) == 0) return {};
  Statement row = connection_.query(
      R"sql(
      SELECT json, outcome, detail, registers, shared_bytes, occupancy, chained_us,
             screen_us, screen_noise_us, screen_disturbed, final_us, final_noise_us, final_disturbed
      FROM trials
      JOIN devices ON devices.id = device_id
      JOIN problems ON problems.id = problem_id
      JOIN toolchains ON toolchains.id = toolchain_id
      JOIN configs ON configs.id = config_id
      WHERE (name, arch, sm_count, l2_bytes, memory_gib) = (?, ?, ?, ?, ?)
        AND (op, dtype, accumulator, mode, input, size) = (?, ?, ?, ?, ?, ?)
        AND (templates, nvrtc, driver, method) = (?, ?, ?, ?))sql",
      device.name, device.arch, device.sm_count, device.l2_bytes, device.memory_gib, problem.op,
      problem.dtype, problem.accumulator, problem.mode, problem.input, problem.size,
      toolchain.templates, toolchain.nvrtc, toolchain.driver, toolchain.method);
  std::vector<Trial> trials;
  while (row.next()) {
    Trial& trial = trials.emplace_back();
    row.read(trial.config, trial.outcome, trial.detail, trial.resources.registers,
             trial.resources.shared_bytes, trial.resources.occupancy, trial.chained_us);
    trial.screen = TimingColumns::read(row);
    trial.final = TimingColumns::read(row);
  }
  return trials;
}

void Database::store(const Device& device, const Problem& problem, const Toolchain& toolchain,
                     std::span<const Trial> trials) {
  if (trials.empty()) return;
  Transaction transaction(connection_, Access::write);
  const std::int64_t device_id = id_of(device);
  const std::int64_t problem_id = id_of(problem);
  const std::int64_t toolchain_id = id_of(toolchain);
  Statement insert(connection_,
                   "REPLACE INTO trials VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
  for (const Trial& trial : trials) {
    const auto screen = TimingColumns::of(trial.screen);
    const auto final = TimingColumns::of(trial.final);
    insert
        .bind(device_id, problem_id, toolchain_id, id_of_config(trial.config), trial.outcome,
              trial.detail, screen.time_us, screen.noise_us, screen.disturbed, final.time_us,
              final.noise_us, final.disturbed, trial.chained_us, trial.resources.registers,
              trial.resources.shared_bytes, trial.resources.occupancy)
        .next();
  }
  transaction.commit();
}

void Database::store(const Table& table) {
  Transaction transaction(connection_, Access::write);
  Statement win(connection_, "REPLACE INTO wins VALUES (?, ?, ?, ?, ?, ?, ?)");
  for (const auto& [device, problem, config, toolchain, timing] : table.winners) {
    win.bind(id_of(device), id_of(problem), id_of(toolchain), id_of_config(config), timing.time_us,
             timing.noise_us, timing.disturbed)
        .next();
  }
  Statement code(connection_, "REPLACE INTO cubins VALUES (?, ?, ?, ?, ?, ?, ?)");
  for (const Cubin& cubin : table.cubins) {
    code.bind(cubin.kernel, cubin.arch, cubin.cuda_major, cubin.templates, cubin.abi,
              Checksum().add(cubin.image).value(), cubin.image)
        .next();
  }
  transaction.commit();
}

namespace {

// `extra` is a value for a last column that is not part of the key.
template <class... Key>
std::int64_t intern(Connection& connection, const std::string& table, const std::string& columns,
                    const std::tuple<Key...>& key, const auto&... extra) {
  std::string marks = "?";
  for (std::size_t i = 1; i < sizeof...(Key); ++i) marks += ", ?";
  return std::apply(
      [&](const auto&... values) {
        Statement find = connection.query(
            "SELECT id FROM " + table + " WHERE (" + columns + ") = (" + marks + ")", values...);
        std::int64_t id = 0;
        if (find.next()) {
          find.read(id);
          return id;
        }
        if (sizeof...(extra) > 0) marks += ", ?";
        connection
            .query("INSERT INTO " + table + " VALUES (NULL, " + marks + ")", values..., extra...)
            .next();
        return connection.query("SELECT last_insert_rowid()").scalar();
      },
      key);
}

}  // namespace

std::int64_t Database::id_of(const Device& device) {
  return intern(connection_, "devices", "name, arch, sm_count, l2_bytes, memory_gib",
                device.identity(), device.peak_gbs);
}

std::int64_t Database::id_of(const Problem& problem) {
  return intern(connection_, "problems", "op, dtype, accumulator, mode, input, size",
                std::tie(problem.op, problem.dtype, problem.accumulator, problem.mode,
                         problem.input, problem.size));
}

std::int64_t Database::id_of(const Toolchain& toolchain) {
  return intern(connection_, "toolchains", "templates, nvrtc, driver, method",
                std::tie(toolchain.templates, toolchain.nvrtc, toolchain.driver, toolchain.method));
}

std::int64_t Database::id_of_config(const std::string& json) {
  return intern(connection_, "configs", "json", std::tie(json));
}

}  // namespace redux::db
