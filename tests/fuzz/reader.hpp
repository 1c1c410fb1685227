// Our readers, each with what must hold for any input. libFuzzer drives them, and so do the quick
// tests in properties_test.cpp.
#pragma once

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "db/sqlite.hpp"
#include "runtime/src/problem/error.hpp"

namespace redux::fuzz {

struct Reader {
  // Valid inputs, to be mutated.
  std::vector<std::string> (*seeds)();
  // Whether the input was accepted. Throws if a property does not hold.
  bool (*check)(std::string_view input);
};

extern const Reader sizes, workloads, configs, json, tables;

inline void require(bool holds, const std::string& property) {
  if (!holds) throw std::logic_error("it does not hold that " + property);
}

// What `read` gives, or nothing if it refuses with this status and a message.
template <class Read>
auto unless_refused(redux_status status, const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const core::Error& error) {
    require(error.status() == status, "a refusal has its documented status");
    require(*error.what() != '\0', "a refusal has a message");
    return std::nullopt;
  }
}

// What `read` gives, or nothing if it refuses the file by name.
template <class Read>
auto unless_refused(const std::string& file, const Read& read) -> std::optional<decltype(read())> {
  try {
    return read();
  } catch (const db::Error& error) {
    const std::string_view message = error.what();
    require(message.starts_with(file + ": ") && message.size() > file.size() + 2,
            "a refusal names the file and a cause: " + std::string(message));
    return std::nullopt;
  }
}

}  // namespace redux::fuzz
