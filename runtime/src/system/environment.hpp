// Everything that the environment decides: default paths, policy and logging.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/src/select/policy.hpp"

namespace redux::core {

// Empty when the variable is unset or blank.
std::optional<std::string> environment(const char* name);

// Whether it is 1. Refuses any other value but 0.
bool is_switched_on(const char* name);

// Empty when the environment names no home.
std::optional<std::filesystem::path> default_database_path();
std::optional<std::filesystem::path> compile_cache_path();

// The files in REDUX_TABLES.
std::vector<std::filesystem::path> environment_tables();

// With what REDUX_NO_COMPILE and REDUX_DEMAND add. Refuses a value that it does not know.
Policy tightened_by_environment(Policy policy);

// Of the calls that name none. REDUX_MODE is read once, and a value that is no such mode is
// refused.
Mode default_mode();

// Writes a line to standard error if REDUX_LOG is set, and is not 0.
void log(std::string_view message);

}  // namespace redux::core
