// The JSON forms that every command's --json shares.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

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

// The same for `fields` and then a list named `key`, which is never in memory as a whole.
using AddItem = std::function<void(const Json&)>;
void print_json(Json fields, const std::string& key,
                const std::function<void(const AddItem&)>& list_items);

}  // namespace redux::tuner
