// Lookup in the constant tables that describe dtypes, operators, modes and strategies.
// A row has an `id` and a `name`.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "runtime/src/problem/error.hpp"

namespace redux::core {

template <class Id>
struct Named {
  Id id;
  std::string_view name;
};

// `what` names the table's subject in the error for an id that a caller made up.
template <class Rows, class Id>
const auto& row_of(const Rows& rows, Id id, std::string_view what) {
  for (const auto& row : rows) {
    if (row.id == id) return row;
  }
  refuse("{} is not a valid {}", static_cast<int>(id), what);
}

template <class Rows>
auto id_named(const Rows& rows, std::string_view name) -> std::optional<decltype(rows[0].id)> {
  for (const auto& row : rows) {
    if (row.name == name) return row.id;
  }
  return std::nullopt;
}

// "a, b, c"
template <class Rows>
std::string list_names(const Rows& rows) {
  std::string names;
  for (const auto& row : rows) names.append(names.empty() ? "" : ", ").append(row.name);
  return names;
}

}  // namespace redux::core
