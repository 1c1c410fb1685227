#include "tuner/survey/launches.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "runtime/src/select/predictor.hpp"

namespace redux::tuner {
namespace {

// How many batches a thread loads, one after another.
double turns_of(const Config& config, const Problem& problem, const Geometry& launch) {
  const Shape& shape = problem.shape;
  const double batch = config.batch_elements(problem.dtype);
  const double lanes = 1 << launch.tiling.lane_bits;
  if (config.takes_short_runs()) return double(shape.length) / double(config.longest_short_run());
  if (shape.layout == Layout::flat)
    return double(shape.length) / (batch * config.block_size * launch.blocks);
  if (shape.is_ragged()) return double(shape.run_length()) / (batch * lanes);
  return double(launch.tiling.part_length) /
         (shape.is_across() ? config.unroll * config.block_size / lanes : batch * lanes);
}

}  // namespace

std::vector<Config> shortlist(const Problem& family, const Device& device) {
  std::vector<Config> configs;
  for (const StrategyInfo* strategy : strategies_for(family))
    std::ranges::copy(strategy->shortlist(family, device), std::back_inserter(configs));
  std::erase_if(configs,
                [&](const Config& config) { return objection(config, family).has_value(); });
  return configs;
}

std::optional<Features> features_of(const Config& config, const Problem& problem,
                                    const Device& device) {
  if (!info(config.strategy).suits(config, Shape(problem.shape.layout, 0, 0, 0), problem))
    return std::nullopt;
  const Geometry launch = geometry(config, {problem}, device.sm_count);
  const bool starves_gpu =
      launch.blocks < unsigned(device.sm_count) / 2 && problem.bytes() / launch.blocks > 256 * kib;
  if (starves_gpu) return std::nullopt;

  const auto [bytes, results, length, width, alignment] = traits_of(problem);
  const double threads = double(launch.blocks) * config.block_size;
  const double turns = turns_of(config, problem, launch);
  const double loads = double(problem.size()) / config.batch_elements(problem.dtype);
  return [](auto... figures) {
    return Features{float(figures)...};
  }(bytes, results, length, width, alignment, int(problem.shape.lengths), int(config.strategy),
         config.block_size, config.unroll, config.vector_bytes, config.elements_per_thread,
         int(config.column_loads) + int(config.segment_stage), config.prefetch_tiles, launch.blocks,
         threads, launch.tiling.parts, launch.tiling.lane_bits, launch.tiling.heaviest,
         launch.scratch_bytes, std::ceil(turns), threads * std::ceil(turns) / loads);
}

std::vector<Config> distinct_launches(const std::vector<Config>& configs, const Problem& problem,
                                      const Device& device) {
  std::set<Features> seen;
  std::vector<Config> distinct;
  for (const Config& config : configs) {
    const std::optional<Features> features = features_of(config, problem, device);
    if (features && seen.insert(*features).second) distinct.push_back(config);
  }
  return distinct;
}

}  // namespace redux::tuner
