// Strategy `row_segments`: each block takes some columns of an equal share of the rows and the
// segments together.
#include "runtime/src/strategies/across.hpp"

namespace redux::core {
namespace {

using std::uint64_t;

// A group takes a segment of the mean length in about `batches` batches.
void size_groups(Tiler& tiler, uint64_t lanes) {
  kernel::Tiling& tiling = tiler.tiling;
  const uint64_t unroll = tiler.config.unroll;
  const uint64_t rows = unroll * tiler.config.batches;
  const uint64_t warp_lines = warp_size / lanes;
  const uint64_t lines =
      std::bit_floor(std::clamp<uint64_t>(tiling.length / tiling.outputs / rows, 1, warp_lines));
  // A warp that took much of its block's share would leave the others waiting.
  const uint64_t warp_batch = warp_lines * unroll;
  const uint64_t longest =
      std::clamp<uint64_t>(tiling.part_length / 16, 4 * warp_batch, 16 * warp_batch);
  tiling.lane_bits = bits_of(lanes);
  tiling.group_bits = bits_of(lanes * lines);
  tiling.longest_for_warp = kernel::u16(longest);
  tiling.longest_unsorted = lines == warp_lines ? longest : std::min(4 * rows * lines, longest);
}

Geometry row_segments_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  Tiler tiler(config, reduction, sm_count);
  kernel::Tiling& tiling = tiler.tiling;
  const bool is_wide = config.column_loads == ColumnLoads::wide;
  const uint64_t width = is_wide ? config.vector_bytes / tiler.element_bytes : 1;
  const uint64_t lanes = std::min(std::bit_ceil(divide_up(tiling.inner, width)), warp_size);
  const uint64_t across = std::max<uint64_t>(divide_up(tiling.inner, lanes * width), 1);
  tiling.outputs = std::max<uint64_t>(reduction.problem.shape.outer, 1);
  tiling.segment_weight = 2;  // its store, and the wait for its offsets
  tiling.is_simple = is_wide && takes_wide_loads(tiler, reduction);

  const uint64_t work = tiling.length + tiling.segment_weight * tiling.outputs;
  const uint64_t share_bytes = 2 * tiling.inner * tiler.partial_bytes + sizeof(kernel::i64);
  const uint64_t room = std::max<uint64_t>(kernel::partials_bytes, reduction.problem.bytes() / 32);
  const uint64_t shares = std::max<uint64_t>(
      std::min({divide_to_nearest(work, 2 * tiler.block_size / lanes * config.unroll),
                tiler.most_blocks / across, uint64_t{kernel::max_blocks}, room / share_bytes}),
      1);
  tiling.parts = kernel::u32(shares);
  tiling.part_length = divide_up(work, shares);
  tiling.tiles = shares * across;
  size_groups(tiler, lanes);

  const uint64_t second_lanes = std::min<uint64_t>(std::bit_ceil(tiling.inner), warp_size);
  tiling.second_lane_bits = bits_of(second_lanes);
  tiling.second_blocks = kernel::u32((shares - 1) * divide_up(tiling.inner, second_lanes));
  return {.tiles = tiling.tiles,
          .blocks = even_grid(tiling.tiles, tiler.most_blocks),
          .second_blocks = tiling.second_blocks,
          .scratch_bytes = shares > 1 ? shares * share_bytes : 0,
          .tiling = tiling};
}

// The threads' totals meet in shared memory, and wide loads need room for single ones besides.
Objection row_segments_objection(const Config& config, const Problem& problem) {
  const auto room_for = [](int bytes) {
    return bytes > int{kernel::max_partial_bytes} ? 32 : bytes;
  };
  const int wide =
      config.column_loads == ColumnLoads::wide ? room_for(totals_bytes(config, problem)) : 0;
  if (config.block_size * (wide + room_for(problem.partial_bytes())) + int{kib} <=
      most_shared_bytes)
    return tiled_objection(config, problem);
  return "block_size is too large for this operator's segments of rows";
}

// The widest that the rows allow, and that leave a thread's totals in its registers.
Config with_best_loads(Config config, const Problem& problem) {
  config.vector_bytes = 16;
  config = with_room_for_totals(config, problem, 32);
  const int element_bytes = info(problem.dtype).bytes;
  while (!has_whole_vectors(config, problem) && config.vector_bytes > std::max(4, element_bytes)) {
    config.vector_bytes /= 2;
  }
  const bool is_wide = has_whole_vectors(config, problem) && config.vector_bytes > element_bytes;
  config.column_loads = is_wide ? ColumnLoads::wide : ColumnLoads::narrow;
  return config;
}

std::optional<Config> row_segments_rule(const Problem& problem, const Device& /*device*/) {
  Config config = with_best_loads({.strategy = Strategy::row_segments,
                                   .load_hint = LoadHint::evict_first,
                                   .blocks_per_sm = 4,
                                   .threads_per_sm = problem.partial_bytes() > 16 ? 0 : 1024},
                                  problem);
  if (config.column_loads == ColumnLoads::narrow) config.unroll = 8;
  return config;
}

bool has_best_loads(const Config& config, const Problem& problem) {
  const Config best = with_best_loads(config, problem);
  return config.column_loads == best.column_loads &&
         (config.vector_bytes == best.vector_bytes ||
          (best.column_loads == ColumnLoads::wide && 2 * config.vector_bytes == best.vector_bytes));
}

}  // namespace

StrategyInfo row_segments_strategy() {
  StrategyInfo row =
      across_strategy(Layout::row_segments, {"shapes/row_segments.cuh", "RowSegments"});
  row.tunables.emplace_back("blocks_per_sm", always(powers_of_two(32)));
  row.geometry = row_segments_geometry;
  row.objection = row_segments_objection;
  row.rule = row_segments_rule;
  row.fit_to_map = [](Config config, const Problem& problem, const Device& device) {
    return with_one_wave_of_registers(with_best_loads(config, problem), problem, device);
  };
  row.is_worth_timing = has_best_loads;
  row.openings = one_wave_openings;
  return row;
}

}  // namespace redux::core
