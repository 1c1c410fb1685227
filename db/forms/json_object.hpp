// Reads JSON that a person may have edited: strictly, and with errors that name the field.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <nlohmann/json.hpp>
#include <stdexcept>
#include <string>
#include <string_view>

#include "db/limits.hpp"

namespace redux::db {

// All of these throw std::invalid_argument.

inline void enforce(const limits::Limit& limit, std::size_t amount) {
  if (amount > limit.most) throw std::invalid_argument(limit.refusal());
}

// Allows comments. Refuses a field that stands twice in an object, where one would be lost.
nlohmann::json parse_json(std::string_view text);

class JsonObject {
 public:
  // `what` names the value in the error if it is not an object.
  JsonObject(const nlohmann::json& value, const std::string& what);

  void allow_only(std::initializer_list<std::string_view> fields) const;

  // False also for a field that is null.
  bool has(const std::string& field) const;

  std::string text(const std::string& field, const limits::Limit& limit = limits::name) const;
  std::int64_t whole(const std::string& field, std::int64_t least, std::int64_t most) const;
  double amount(const std::string& field) const;  // 0 or more
  bool flag(const std::string& field) const;      // false if it is absent
  const nlohmann::json& list(const std::string& field) const;
  JsonObject object(const std::string& field) const;

  const nlohmann::json& json() const { return value_; }

 private:
  const nlohmann::json& at(const std::string& field) const;
  void require(bool holds, const std::string& field, const std::string& kind) const;

  const nlohmann::json& value_;
};

}  // namespace redux::db
