#include "db/forms/json_object.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "db/forms/json_size.hpp"

namespace redux::db {
namespace {

// Looks the text over before a document is built from it.
class Proofreader : public nlohmann::json_sax<nlohmann::json> {
 public:
  bool null() override { return true; }
  bool boolean(bool) override { return true; }
  bool number_integer(number_integer_t) override { return true; }
  bool number_unsigned(number_unsigned_t) override { return true; }
  bool number_float(number_float_t, const string_t&) override { return true; }
  bool string(string_t&) override { return true; }
  bool binary(binary_t&) override { return true; }
  bool start_object(std::size_t) override { return open(); }
  bool start_array(std::size_t) override { return open(); }
  bool end_object() override { return close(); }
  bool end_array() override { return close(); }

  bool key(string_t& name) override {
    if (fields_.back().insert(name).second) return true;
    throw std::invalid_argument("the field " + name + " stands twice in one object; keep one");
  }

  bool parse_error(std::size_t, const std::string&,
                   const nlohmann::json::exception& error) override {
    const std::string message = error.what();
    throw std::invalid_argument("not valid JSON: " + message.substr(message.find("] ") + 2, 300));
  }

 private:
  bool open() {
    fields_.emplace_back();
    return true;
  }

  bool close() {
    fields_.pop_back();
    return true;
  }

  std::vector<std::set<std::string>> fields_;  // of each open object or list
};

}  // namespace

nlohmann::json parse_json(std::string_view text) {
  check_json_size(text);
  Proofreader proofreader;
  nlohmann::json::sax_parse(text, &proofreader, nlohmann::json::input_format_t::json,
                            /*strict=*/true, /*ignore_comments=*/true);
  return nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/true, /*ignore_comments=*/true);
}

JsonObject::JsonObject(const nlohmann::json& value, const std::string& what) : value_(value) {
  if (!value.is_object()) throw std::invalid_argument(what + " must be an object, in braces");
}

void JsonObject::allow_only(std::initializer_list<std::string_view> fields) const {
  for (const auto& field : value_.items()) {
    if (std::ranges::count(fields, field.key()) > 0) continue;
    std::string names;
    for (const std::string_view name : fields) names.append(names.empty() ? "" : ", ").append(name);
    throw std::invalid_argument(field.key() + " is not a field here; they are " + names);
  }
}

bool JsonObject::has(const std::string& field) const {
  return value_.contains(field) && !value_[field].is_null();
}

std::string JsonObject::text(const std::string& field, const limits::Limit& limit) const {
  require(at(field).is_string(), field, "text in quotes");
  std::string text = at(field);
  if (text.size() > limit.most) throw std::invalid_argument(field + " is " + limit.refusal());
  return text;
}

std::int64_t JsonObject::whole(const std::string& field, std::int64_t least,
                               std::int64_t most) const {
  const double number = at(field).is_number() ? at(field).get<double>() : NAN;
  require(number == std::floor(number) && number >= double(least) && number <= double(most), field,
          "a whole number from " + std::to_string(least) + " to " + std::to_string(most));
  return std::int64_t(number);
}

double JsonObject::amount(const std::string& field) const {
  require(at(field).is_number() && at(field) >= 0, field, "a number of 0 or more");
  return at(field);
}

bool JsonObject::flag(const std::string& field) const {
  if (!has(field)) return false;
  require(at(field).is_boolean(), field, "true or false, without quotes");
  return at(field);
}

const nlohmann::json& JsonObject::list(const std::string& field) const {
  require(at(field).is_array(), field, "a list, in brackets");
  return at(field);
}

JsonObject JsonObject::object(const std::string& field) const { return {at(field), field}; }

const nlohmann::json& JsonObject::at(const std::string& field) const {
  if (!value_.contains(field)) throw std::invalid_argument("the field " + field + " is missing");
  return value_[field];
}

void JsonObject::require(bool holds, const std::string& field, const std::string& kind) const {
  if (holds) return;
  throw std::invalid_argument(field + " is " + at(field).dump(-1, ' ', true).substr(0, 40) +
                              "; use " + kind);
}

}  // namespace redux::db
