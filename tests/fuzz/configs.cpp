// A config, as a database or a JSON file holds it.
#include "tests/fuzz/reader.hpp"
#include "tests/fuzz/samples.hpp"

namespace redux::fuzz {
namespace {

std::vector<std::string> config_seeds() {
  std::vector<std::string> seeds = {"{}", R"({"unroll": 2.0, "sweep": "backward"})"};
  for (const db::Winner& winner : sample_table().winners) seeds.push_back(winner.config);
  return seeds;
}

bool check_config(std::string_view text) {
  const auto config =
      unless_refused(REDUX_ERROR_INVALID_ARGUMENT, [&] { return core::parse_config(text); });
  if (!config) return false;
  require(!core::describe(*config).empty(), "a config has a label");
  for (const core::Problem& problem : sample_problems()) {
    if (core::objection(*config, problem)) continue;
    require(core::parse_config(core::to_json(*config)) == config, "a valid config reads back");
    require(!core::objection(core::stateless(*config), problem), "it also serves under capture");
    check_launchable(*config, problem, sample_device().sm_count);
  }
  return true;
}

}  // namespace

const Reader configs{config_seeds, check_config};

}  // namespace redux::fuzz
