#include "runtime/src/strategies/flat.hpp"

#include <algorithm>

#include "runtime/src/strategies/scale.hpp"

namespace redux::core {
namespace {

struct Band {
  int block_size;
  int unroll;
  LoadHint load_hint;
  int blocks_per_sm;
  int prefetch_tiles;
};

// The first two are for one block. On a large input, no_allocate is 6% slower on an H200.
Band band_of(const Problem& problem, const Scale& scale) {
  if (problem.bytes() <= 16 * kib) return {256, 4, LoadHint::plain, 0, 1};
  if (problem.bytes() <= 64 * kib) return {512, 8, LoadHint::plain, 0, 1};
  if (problem.bytes() <= scale.sm_count * 8 * kib) return {128, 2, LoadHint::no_allocate, 0, 1};
  if (scale.rounds <= 20) return {256, 8, LoadHint::evict_first, 4, 0};
  // A long partial makes each block's finish dearer, so until that is negligible, take fewer.
  const bool is_finish_dear = problem.partial_bytes() > 8 && scale.rounds < 1200;
  return {256, 8, LoadHint::evict_first, is_finish_dear ? 8 : 0, 0};
}

unsigned count_blocks(const Config& config, const Problem& problem, std::uint64_t tiles,
                      int sm_count) {
  const std::uint64_t wanted =
      config.blocks_per_sm == 0 ? tiles : std::uint64_t(config.blocks_per_sm) * sm_count;
  const std::uint64_t most =
      std::min(kernel::max_blocks, kernel::partials_bytes / problem.partial_bytes());
  return even_grid(tiles, std::clamp<std::uint64_t>(wanted, 1, most));
}

Geometry flat_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  constexpr std::uint64_t unit_bytes = 16;
  const Problem& problem = reduction.problem;
  const auto operands = std::span(reduction.operands).first(info(problem.op).operands);
  const std::uint64_t element_bytes = info(problem.dtype).bytes;
  const auto misalignment = [](const void* data) {
    return reinterpret_cast<std::uintptr_t>(data) % unit_bytes;
  };
  const std::uint64_t address = misalignment(operands[0]);
  // Where an operand is read in words that straddle the body's ends, a unit is kept beyond each.
  const bool straddles = element_bytes < 4 &&
                         std::ranges::count(operands, address, misalignment) < std::ssize(operands);
  const std::uint64_t margin = straddles ? unit_bytes / element_bytes : 0;
  const std::uint64_t head =
      std::min(-address % unit_bytes / element_bytes + margin, problem.size());
  const std::uint64_t rest = problem.size() - std::min(head + margin, problem.size());
  const std::uint64_t body_bytes = rest * element_bytes / unit_bytes * unit_bytes;

  const std::uint64_t vectors = body_bytes / config.vector_bytes;
  const std::uint64_t tile_vectors =
      element_bytes * config.block_size * config.elements_per_thread / config.vector_bytes;
  const std::uint64_t tiles = divide_up(vectors, tile_vectors);
  const bool backward = config.sweep == Direction::backward && tiles > 0;
  const int step = tiles == 0 ? 0 : static_cast<int>(tile_vectors);

  const StrategyInfo& strategy = info(config.strategy);
  Geometry made{.tiles = tiles, .second_blocks = strategy.has_second_pass ? 1U : 0U};
  made.sweep = {
      .vectors = vectors,
      .origin = backward ? (tiles - 1) * tile_vectors : 0,
      .step = backward ? -step : step,
      .head = static_cast<kernel::u8>(head),
      .edges = static_cast<kernel::u8>(problem.size() - body_bytes / element_bytes),
      .prefetch_tiles = static_cast<kernel::u8>(config.prefetch_tiles),
  };
  std::ranges::transform(operands, made.sweep.bodies, [&](const void* data) {
    return static_cast<const char*>(data) + head * element_bytes;
  });
  if (strategy.is_multi_block) {
    made.blocks = count_blocks(config, problem, tiles, sm_count);
    made.scratch_bytes = std::uint64_t{made.blocks} * problem.partial_bytes();
  }
  return made;
}

Config flat_for_map(Config config, const Problem& problem, const Device& device) {
  if (!info(config.strategy).is_multi_block || problem.mode == REDUX_MODE_EXACT) return config;
  const bool fills_gpu = loads_in_one_wave(config, problem, device, 1024) > 1;
  config.block_size = fills_gpu ? std::clamp(config.block_size, 256, 512) : 128;
  config.blocks_per_sm = 1024 / config.block_size;
  config.unroll = fills_gpu ? std::min(config.unroll, 2) : 1;
  config.elements_per_thread = config.batch_elements(problem.dtype);
  return config;
}

}  // namespace

StrategyInfo flat_strategy(KernelTemplate kernel, int rank) {
  const std::vector hints = values(LoadHint::evict_first, LoadHint::plain, LoadHint::no_allocate);
  return {.layouts = {Layout::flat},
          .rank = rank,
          .kernel = kernel,
          .tunables = {{"elements_per_thread", {{{{1}, {1, 2}, {1, 2, 4}}}}},
                       {"vector_bytes", {{{{16}, {16}, {16, 8, 4}}}}},
                       {"load_hint", {{values(LoadHint::evict_first), hints, hints}}},
                       "block_stage",
                       "atomic_scope",
                       {"blocks_per_sm", always({0, 1, 2, 3, 4, 6, 8, 12, 16, 32})},
                       {"prefetch_tiles", always({0, 1, 2, 4})},
                       "sweep"},
          .geometry = flat_geometry,
          .objection = flat_objection,
          .fit_to_map = flat_for_map};
}

Objection flat_objection(const Config& config, const Problem& problem) {
  if (problem.mode == REDUX_MODE_EXACT &&
      (config.block_stage != BlockStage::shuffle || config.atomic_scope != AtomicScope::block)) {
    return "mode exact takes block_stage shuffle and atomic_scope block";
  }
  if (config.block_stage == BlockStage::tree &&
      config.block_size * problem.partial_bytes() > most_shared_bytes) {
    return "block_size is too large for this operator's block_stage tree";
  }
  if (config.atomic_scope == AtomicScope::warp &&
      (config.strategy != Strategy::atomic || !problem.has_native_atomic())) {
    return "atomic_scope warp needs strategy atomic, and an operator with a native atomic";
  }
  return std::nullopt;
}

std::vector<Config> flat_shortlist(Strategy strategy, const Problem& problem) {
  std::vector configs = in_sizes(
      {.strategy = strategy, .load_hint = LoadHint::evict_first},
      {{128, 2}, {128, 4}, {128, 8}, {256, 4}, {256, 8}, {512, 2}, {512, 4}, {512, 8}, {1024, 4}});
  // On an H100, this reads the largest inputs 1% faster.
  configs.push_back({.strategy = strategy, .block_size = 1024, .load_hint = LoadHint::no_allocate});
  for (Config& config : configs) config.elements_per_thread = config.batch_elements(problem.dtype);
  return varied(varied(configs, &Config::blocks_per_sm, {0, 1, 2, 4, 8}), &Config::prefetch_tiles,
                {0, 1});
}

Config flat_rule(Strategy strategy, const Problem& problem, const Device& device) {
  const Band band = band_of(problem, {problem, device});
  Config config{
      .strategy = strategy,
      .block_size = band.block_size,
      .unroll = band.unroll,
      .load_hint = band.load_hint,
      .blocks_per_sm = band.blocks_per_sm,
      .prefetch_tiles = band.prefetch_tiles,
      .sweep = problem.input == REDUX_INPUT_PRODUCED ? Direction::backward : Direction::forward,
  };
  // These have more to do for each element, or more loads, and so need the registers.
  if (problem.partial_bytes() > 16 || info(problem.op).operands > 1)
    config.unroll = std::min(config.unroll, 4);
  config.elements_per_thread = config.batch_elements(problem.dtype);
  return config;
}

}  // namespace redux::core
