#include "tuner/report/json.hpp"

#include <utility>

namespace redux::tuner {
namespace {

std::string text_of(const Json& json) {
  return json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace);
}

}  // namespace

Json as_json(const Config& config) { return Json::parse(to_json(config)); }

void print_json(const Json& json) { fmt::print("{}\n", text_of(json)); }

void print_json(Json fields, const std::string& key,
                const std::function<void(const AddItem&)>& list_items) {
  fields[key] = Json::array();
  const std::string frame = text_of(fields);
  const std::size_t list_end = frame.rfind(']');
  fmt::print("{}", frame.substr(0, list_end));
  bool is_first = true;
  list_items([&](const Json& item) {
    std::string text = std::exchange(is_first, false) ? "" : ",";
    for (const char c : '\n' + text_of(item)) text.append(1, c).append(c == '\n' ? 4 : 0, ' ');
    fmt::print("{}", text);
  });
  fmt::print("{}{}\n", is_first ? "" : "\n  ", frame.substr(list_end));
}

}  // namespace redux::tuner
