#include "runtime/src/strategies/chunked.hpp"

namespace redux::core {
namespace {

using std::uint64_t;

// Whether each chunk of a view lies within a piece, and each piece is aligned as its run's first.
bool has_whole_chunks(const Tiler& tiler, const Reduction& reduction) {
  const Shape& shape = reduction.problem.shape;
  const Loops* view = reduction.placement.view.get();
  if (!view || shape.is_spaced) return false;
  if (shape.piece == shape.length) return true;
  uint64_t strides = 0;
  for (const Loop& loop : view->reduced().subspan(1)) {
    for (int k = 0; k < info(reduction.problem.op).operands; ++k) strides |= loop.strides[k];
  }
  return shape.piece % chunk_of(reduction.problem) == 0 && strides * tiler.element_bytes % 16 == 0;
}

Objection tree_objection(const Config& config, const Problem& problem) {
  if (!std::has_single_bit(unsigned(config.unroll)))
    return "unroll must be a power of two for this strategy";
  // One thread joins all the warps' subtrees, with a copy of the code for each.
  if (config.block_size > 256 && problem.partial_bytes() > 8)
    return "block_size must be at most 256 for this operator's tree";
  return tiled_objection(config, problem);
}

std::vector<Config> spread_of_batches(const Config& kernel) {
  std::vector<Config> configs;
  for (const int batches : {1, 2, 4, 16}) configs.emplace_back(kernel).batches = batches;
  return configs;
}

}  // namespace

uint64_t chunk_of(const Problem& problem) {
  return std::max(kernel::leaf_size,
                  problem.shape.is_across() ? 0 : 16 / info(problem.dtype).bytes);
}

uint64_t most_lanes(const Shape& shape) {
  return shape.is_across() ? warp_lanes / std::bit_ceil(std::min(shape.inner, warp_lanes))
                           : warp_lanes;
}

Tiler chunked_tiler(const Config& config, const Reduction& reduction, int sm_count) {
  Tiler tiler(config, reduction, sm_count);
  tiler.tiling.is_simple = has_whole_chunks(tiler, reduction);
  tiler.tiling.prefetch_tiles = kernel::u8(config.prefetch_tiles);
  return tiler;
}

Config with_room_for_chunks(Config config, const Problem& problem, const Device& /*device*/) {
  const uint64_t words = divide_up(problem.element_bytes(), 4);
  const uint64_t room = problem.has_long_partial() ? 0 : problem.partial_bytes() > 40 ? 16 : 32;
  while (config.unroll > 1 && (batch_of(config, problem) * words > room ||
                               batch_of(config, problem) / 2 >= problem.shape.length)) {
    config.unroll /= 2;
  }
  if (problem.partial_bytes() > 8) config.block_size = std::min(config.block_size, 256);
  return config;
}

uint64_t tree_lanes(const Config& config, const Shape& shape, uint64_t wanted) {
  const uint64_t lanes = std::min(std::bit_ceil(wanted), most_lanes(shape));
  return lanes == 1 ? 1 : std::max<uint64_t>(lanes, config.unroll);
}

StrategyInfo tree_family(std::vector<Layout> layouts, KernelTemplate kernel) {
  const std::vector hints = values(LoadHint::evict_first, LoadHint::no_allocate, LoadHint::plain);
  return {.layouts = std::move(layouts),
          .own_mode = REDUX_MODE_INVARIANT,
          .kernel = kernel,
          .has_second_pass = true,
          .tunables = {{"load_hint", {{values(LoadHint::evict_first), hints, hints}}},
                       "batches",
                       "threads_per_sm"},
          .objection = tree_objection,
          .fit_to_map = with_room_for_chunks,
          // Only vectors take a hint.
          .is_worth_timing =
              [](const Config& config, const Problem& problem) {
                return (!problem.shape.is_across() || config.load_hint == LoadHint::evict_first) &&
                       batch_of(config, problem) <= 64;
              },
          .openings = spread_of_batches};
}

}  // namespace redux::core
