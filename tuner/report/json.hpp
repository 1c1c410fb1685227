// The JSON forms that every command's --json shares.
#pragma once

#include <nlohmann/json.hpp>
#include <optional>

#include "db/forms/json.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

using Json = nlohmann::ordered_json;

using db::as_json;
Json as_json(const Config& config);

template <class T>
Json as_json(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// To standard output.
void print_json(const Json& json);

}  // namespace redux::tuner
