#include "tuner/report/json.hpp"

namespace redux::tuner {

Json as_json(const Device& device) {
  return {{"name", device.name},
          {"arch", device.arch},
          {"sm_count", device.sm_count},
          {"l2_bytes", device.l2_bytes},
          {"memory_gib", device.memory_gib},
          {"peak_gbs", device.peak_gbs}};
}

Json as_json(const db::Problem& problem) {
  return {
      {"op", problem.op},     {"dtype", problem.dtype},       {"accumulator", problem.accumulator},
      {"mode", problem.mode}, {"input_state", problem.input}, {"shape", problem.shape},
      {"size", problem.size}};
}

Json as_json(const Config& config) { return Json::parse(to_json(config)); }

void print_json(const Json& json) {
  fmt::print("{}\n", json.dump(2, ' ', /*ensure_ascii=*/false, Json::error_handler_t::replace));
}

}  // namespace redux::tuner
