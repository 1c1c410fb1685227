#include "runtime/src/select/catalog.hpp"

#include <algorithm>
#include <iterator>
#include <set>
#include <unordered_map>
#include <utility>

#include "runtime/src/problem/map.hpp"
#include "templates/core/arguments.cuh"

namespace redux::core {

std::optional<Series> series_of(const std::string& source, const db::Predictor& record) try {
  const std::optional<Problem> family = from_record(record.family);
  if (!family) return std::nullopt;
  Series series{source, record.device, *family, {}, parse_predictor(record.steps, *family)};
  series.predictor->score = record.score;
  return series;
} catch (const Error&) {
  return std::nullopt;
}

bool is_foreign(const db::Cubin& cubin) {
  return cubin.abi != kernel::abi_version && cubin.abi != db::Cubin::request;
}

std::size_t Catalog::add(const std::string& source, db::Table table) {
  define_maps(table.operators);
  std::unordered_map<std::string, std::optional<Config>> parsed;
  std::size_t left_out = 0;
  Series* current = nullptr;
  for (const db::Winner& winner : table.winners) {
    const auto [slot, is_new] = parsed.try_emplace(winner.config);
    if (is_new) slot->second = parse_config_if_known(winner.config);
    const std::optional<Config>& config = slot->second;
    const std::optional<Problem> problem = from_record(winner.problem);
    if (!config || !problem || objection(*config, *problem)) {
      ++left_out;
      continue;
    }
    if (!current || current->problem != problem->family() || current->device != winner.device) {
      current = &series_.emplace_back(Series{source, winner.device, problem->family(), {}});
    }
    current->entries.push_back({problem->shape, *config, winner.timing, winner.pinned});
  }
  for (const db::Predictor& record : table.predictors) {
    std::optional<Series> series = series_of(source, record);
    series ? add(*std::move(series)) : void(++left_out);
  }
  for (db::Cubin& cubin : table.cubins) {
    if (is_foreign(cubin)) foreign_cubins_.push_back({source, cubin.kernel, cubin.arch});
    if (cubin.abi == kernel::abi_version) cubins_[cubin.kernel].push_back(std::move(cubin));
  }
  std::ranges::move(table.operators, std::back_inserter(operators_));
  return left_out;
}

std::vector<Device> Catalog::devices() const {
  std::set<Device> all;
  for (const Series& one : series_) all.insert(one.device);
  return {all.begin(), all.end()};
}

std::span<const db::Cubin> Catalog::cubins(const std::string& kernel) const {
  const auto found = cubins_.find(kernel);
  return found == cubins_.end() ? std::span<const db::Cubin>{} : found->second;
}

}  // namespace redux::core
