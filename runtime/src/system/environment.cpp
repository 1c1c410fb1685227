#include "runtime/src/system/environment.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <sstream>

namespace redux::core {
namespace {

using std::filesystem::path;

std::optional<path> xdg_folder(const char* variable, const char* under_home) {
  if (const auto base = environment(variable)) return path(*base) / "redux";
  if (const auto home = environment("HOME")) return path(*home) / under_home / "redux";
  return std::nullopt;
}

}  // namespace

std::optional<std::string> environment(const char* name) {
  const char* value = std::getenv(name);
  if (!value || *value == '\0') return std::nullopt;
  return value;
}

bool is_switched_on(const char* name) {
  const std::string value = environment(name).value_or("0");
  if (value != "0" && value != "1") refuse("{} is '{}'; use 0 or 1", name, value);
  return value == "1";
}

std::optional<path> default_database_path() {
  if (const auto file = environment("REDUX_DB")) return *file;
  if (const auto folder = xdg_folder("XDG_DATA_HOME", ".local/share")) return *folder / "redux.db";
  return std::nullopt;
}

std::optional<path> compile_cache_path() {
  if (const auto folder = environment("REDUX_CACHE")) return *folder;
  return xdg_folder("XDG_CACHE_HOME", ".cache");
}

std::vector<path> environment_tables() {
  std::istringstream list(environment("REDUX_TABLES").value_or(""));
  std::vector<path> files;
  for (std::string file; std::getline(list, file, ':');) {
    if (!file.empty()) files.emplace_back(file);
  }
  return files;
}

Policy tightened_by_environment(Policy policy) {
  const bool forbids = is_switched_on("REDUX_NO_COMPILE");
  const std::string name = environment("REDUX_DEMAND").value_or("any");
  const std::optional<Demand> demand = id_named(demands, name);
  if (!demand) refuse("REDUX_DEMAND is '{}'; use one of {}", name, list_names(demands));
  return {policy.may_compile && !forbids, std::max(policy.demand, *demand)};
}

Mode default_mode() {
  static const Mode mode = [] {
    const std::string name = environment("REDUX_MODE").value_or("repeatable");
    const std::optional<Mode> named = id_named(modes, name);
    // Most operators have no mode exact.
    if (named && named != REDUX_MODE_EXACT) return *named;
    refuse("REDUX_MODE is '{}'; use repeatable, invariant or fast", name);
  }();
  return mode;
}

void log(std::string_view message) {
  if (environment("REDUX_LOG").value_or("0") == "0") return;
  std::fprintf(stderr, "redux: %.*s\n", static_cast<int>(message.size()), message.data());
}

}  // namespace redux::core
