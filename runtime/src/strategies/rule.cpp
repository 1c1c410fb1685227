#include "runtime/src/strategies/rule.hpp"

#include <algorithm>
#include <array>
#include <bit>

namespace redux::core {
namespace {

struct Band {
  std::uint64_t most_bytes;
  bool is_single;
  int block_size;
  int unroll;
  LoadHint load_hint;
  int blocks_per_sm;
  int prefetch_tiles;
};

constexpr std::uint64_t kib = 1024;

// Drawn from the winners on an H100. Exported tables count on these kernels as their last resort
// where nothing may be compiled, so a later rule must leave this one in lookup behind it.
constexpr auto bands = std::to_array<Band>({
    {16 * kib, true, 256, 4, LoadHint::plain, 0, 1},
    {64 * kib, true, 512, 8, LoadHint::plain, 0, 1},
    {1024 * kib, false, 128, 2, LoadHint::no_allocate, 0, 1},
    {32 * kib * kib, false, 256, 8, LoadHint::no_allocate, 4, 0},
    {~std::uint64_t{0}, false, 256, 8, LoadHint::no_allocate, 0, 0},
});

// `mailbox` relies on the order in which blocks start, which we have tested only on these.
constexpr std::array mailbox_archs = {90};

Config flat_rule(const Problem& problem, const Device& device) {
  const Band& band = *std::ranges::lower_bound(bands, problem.bytes(), {}, &Band::most_bytes);
  const bool trusts_mailbox = std::ranges::count(mailbox_archs, device.arch) > 0;
  const Strategy across_blocks = trusts_mailbox ? Strategy::mailbox : Strategy::ticket;
  Config config{
      .strategy = band.is_single ? Strategy::single : across_blocks,
      .block_size = band.block_size,
      .unroll = band.unroll,
      .load_hint = band.load_hint,
      .blocks_per_sm = band.blocks_per_sm,
      .prefetch_tiles = band.prefetch_tiles,
      .sweep = problem.input == REDUX_INPUT_PRODUCED ? Direction::backward : Direction::forward,
  };
  // A long partial makes each block's finish dearer, so until that is negligible, take fewer
  // blocks.
  if (problem.partial_bytes() > 8 && &band == &bands.back() &&
      problem.bytes() < 2 * kib * kib * kib)
    config.blocks_per_sm = 8;
  if (problem.mode == REDUX_MODE_EXACT && !band.is_single) config.strategy = Strategy::atomic;
  // These have more to do for each element, or twice the loads, and so need the registers.
  if (problem.partial_bytes() > 16 || info(problem.op).inputs == 2) {
    config.unroll = std::min(config.unroll, 4);
  }
  config.elements_per_thread = config.batch_elements(problem.dtype);
  return config;
}

Config short_rows_rule(const Problem& problem) {
  constexpr int unroll = 4;
  const int element_bytes = info(problem.dtype).bytes;
  const int row_bytes = std::max(4, int(std::bit_ceil(problem.shape.length)) * element_bytes);
  return {.strategy = Strategy::short_rows,
          .elements_per_thread = unroll * row_bytes / element_bytes,
          .unroll = unroll,
          .vector_bytes = std::min(row_bytes, 16)};
}

Config rows_rule(const Problem& problem) {
  const std::uint64_t length = problem.shape.length;
  if (length <= 16 && length * info(problem.dtype).bytes <= 32) return short_rows_rule(problem);
  return {.strategy = Strategy::rows,
          .block_size = 128,
          .load_hint = LoadHint::evict_first,
          .batches = problem.bytes() > 32 * kib * kib ? 2 : 1};
}

Config columns_rule(const Problem& problem) {
  const int element_bytes = info(problem.dtype).bytes;
  if (problem.shape.length <= 8) {
    return {.strategy = Strategy::short_columns, .unroll = problem.shape.length <= 4 ? 4 : 2};
  }
  const bool is_wide = problem.shape.inner * element_bytes % 16 == 0;
  Config config{.strategy = Strategy::columns,
                .load_hint = LoadHint::evict_first,
                .batches = problem.bytes() > 32 * kib * kib ? 16 : 4,
                .column_loads = is_wide ? ColumnLoads::wide : ColumnLoads::narrow};
  // A thread's totals must fit in its registers.
  const auto totals_bytes = [&] {
    return config.vector_bytes / element_bytes * problem.partial_bytes();
  };
  while (totals_bytes() > 64 && config.vector_bytes > std::max(4, element_bytes))
    config.vector_bytes /= 2;
  if (totals_bytes() > 128) config.block_size = 128;
  return config;
}

// A block takes some microseconds to find its segments, so all the blocks start at once.
Config segments_rule(const Problem& problem) {
  return {.strategy = Strategy::segments,
          .load_hint = LoadHint::evict_first,
          .blocks_per_sm = 4,
          .prefetch_tiles = 1,
          .batches = 32,
          .threads_per_sm = problem.partial_bytes() > 16 ? 0 : 1024};
}

}  // namespace

Config built_in_rule(const Problem& problem, const Device& device) {
  switch (problem.shape.layout) {
    case Layout::rows: return rows_rule(problem);
    case Layout::columns: return columns_rule(problem);
    case Layout::segments: return segments_rule(problem);
    default: return flat_rule(problem, device);
  }
}

}  // namespace redux::core
