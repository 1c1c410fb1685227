#include "runtime/src/strategies/strategy.hpp"

#include <algorithm>
#include <bit>

namespace redux::core {
namespace {

StrategyInfo completed(StrategyInfo row, Strategy id, std::string_view name) {
  row.id = id;
  row.name = name;
  row.tunables.insert(row.tunables.end(), {"strategy", "block_size", "unroll"});
  if (row.keeps_state)
    row.tunables.insert(row.tunables.end(), {"twin_blocks_per_sm", "twin_prefetch_tiles"});
  for (const OwnTunable& own : row.tunables) row.tunable_bits |= tunable_named(own.name).bit();
  return row;
}

}  // namespace

bool StrategyInfo::has_mode(Mode mode) const {
  if (own_mode) return mode == own_mode;
  return mode == REDUX_MODE_EXACT ? exact_kernel.has_value() : mode != REDUX_MODE_INVARIANT;
}

const std::vector<StrategyInfo>& strategies() {
#define REDUX_ROW(name) completed(name##_strategy(), Strategy::name, #name),
  // Never freed, so that a call from another thread or a destructor outlives exit().
  static const auto& all = *new std::vector<StrategyInfo>{REDUX_STRATEGIES(REDUX_ROW)};
#undef REDUX_ROW
  return all;
}

std::vector<const StrategyInfo*> strategies_for(const Problem& problem) {
  std::vector<const StrategyInfo*> own;
  for (const StrategyInfo& strategy : strategies()) {
    if (strategy.serves(problem)) own.push_back(&strategy);
  }
  std::ranges::stable_sort(own, {}, &StrategyInfo::rank);
  return own;
}

std::uint64_t loads_in_one_wave(const Config& config, const Problem& problem, const Device& device,
                                int threads_per_sm) {
  const std::uint64_t loads = problem.bytes() / load_bytes(config, problem);
  return std::bit_ceil(
      divide_up(loads, std::uint64_t(threads_per_sm) * std::max(device.sm_count, 1)));
}

std::vector<Config> in_sizes(const Config& config,
                             std::initializer_list<std::pair<int, int>> sizes) {
  std::vector<Config> configs;
  for (const auto& [block_size, unroll] : sizes) {
    configs.emplace_back(config).block_size = block_size;
    configs.back().unroll = unroll;
  }
  return configs;
}

Config fitted_to_map(Config config, const Problem& problem, const Device& device) {
  // Each load now brings several arrays, so fewer keep as many bytes in flight.
  const int bytes_in_flight = config.unroll * info(problem.dtype).bytes;
  while (config.unroll % 2 == 0 &&
         (config.unroll * problem.element_bytes() > bytes_in_flight * 3 / 2 ||
          problem.has_long_partial())) {
    config.unroll /= 2;
    if (tunable_named("elements_per_thread").applies_to(config)) config.elements_per_thread /= 2;
  }
  config = with_plain_twin(config);
  config.threads_per_sm = 0;
  config.segment_stage = SegmentStage::sort;
  config = info(config.strategy).fit_to_map(config, problem, device);
  if (objection(config, problem)) {
    config = stateless(config);
    config.block_stage = BlockStage::shuffle;
  }
  while (objection(config, problem) && config.block_size > 64) config.block_size /= 2;
  return config;
}

Config built_in_rule(const Problem& problem, const Device& device) {
  for (const StrategyInfo* strategy : strategies_for(problem)) {
    const std::optional<Config> config = strategy->rule(problem, device);
    if (config) return info(problem.op).map ? fitted_to_map(*config, problem, device) : *config;
  }
  fail(REDUX_ERROR_INTERNAL, "no strategy has a rule for {}", describe(problem));
}

}  // namespace redux::core
