#include "tuner/report/json.hpp"

namespace redux::tuner {

Json as_json(const Config& config) { return Json::parse(to_json(config)); }

void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace));
}

}  // namespace redux::tuner
