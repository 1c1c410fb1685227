// Strategy `tree`, for mode `invariant`: a team takes each run, or each aligned part of a long one.
#include "runtime/src/problem/list.hpp"
#include "runtime/src/strategies/chunked.hpp"

namespace redux::core {
namespace {

using std::uint64_t;

// A team takes its run in about `batches` batches. A flat input's is the whole block.
void size_teams(Tiler& tiler, const Problem& problem) {
  const Shape& shape = problem.shape;
  const uint64_t share = std::bit_floor(batch_of(tiler.config, problem) * tiler.config.batches);
  const uint64_t wanted = shape.layout == Layout::flat
                              ? tiler.block_size
                              : std::bit_ceil(divide_up(shape.length, share));
  const uint64_t lanes = tree_lanes(tiler.config, shape, wanted);
  const uint64_t warps = tiler.block_size / warp_lanes;
  const bool can_join = (shape.is_across() ? tiler.block_size : warps) * tiler.partial_bytes <=
                        kernel::most_team_bytes;
  const uint64_t threads = lanes * std::clamp<uint64_t>(wanted / lanes, 1, can_join ? warps : 1);
  tiler.tiling.group_bits = bits_of(lanes);
  tiler.tiling.lane_bits = bits_of(threads);
  tiler.tiling.part_length = threads * share;
}

// Parts grow until their partials have room, but no longer than a warp can count their batches.
void cut_into_parts(Tiler& tiler, const Problem& problem, uint64_t wholes) {
  kernel::Tiling& tiling = tiler.tiling;
  const uint64_t room =
      kernel::partials_bytes / tiler.partial_bytes / std::max<uint64_t>(tiling.outputs, 1);
  const uint64_t most =
      std::max<uint64_t>(std::min(room, kernel::max_blocks / std::max<uint64_t>(wholes, 1)), 1);
  const uint64_t longest = std::min<uint64_t>(
      batch_of(tiler.config, problem) << tiling.lane_bits << (kernel::tree_depth - 1), 1 << 30);
  tiling.part_length = std::clamp<uint64_t>(std::bit_ceil(divide_up(tiling.length, most)),
                                            tiling.part_length, longest);
  tiling.parts = kernel::u32(std::max<uint64_t>(divide_up(tiling.length, tiling.part_length), 1));
  tiling.tiles = wholes * tiling.parts;
}

Geometry tree_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  const Problem& problem = reduction.problem;
  Tiler tiler = chunked_tiler(config, reduction, sm_count);
  kernel::Tiling& tiling = tiler.tiling;
  size_teams(tiler, problem);
  cut_into_parts(tiler, problem, divide_up(tiling.outputs, tiler.block_size >> tiling.lane_bits));

  // A call that has scratch memory ends in a second pass, which leaves its receipt.
  const uint64_t table_bytes = table_bytes_of(reduction.placement);
  uint64_t partials_bytes = 0;
  if (tiling.parts > 1 || problem.shape.is_list()) {
    const uint64_t lanes = std::min(std::bit_ceil(uint64_t{tiling.parts}), tiler.block_size);
    tiling.second_lane_bits = bits_of(lanes);
    tiling.second_blocks = kernel::u32(divide_up(tiling.outputs, tiler.block_size / lanes));
    partials_bytes = tiling.outputs * tiling.parts * tiler.partial_bytes;
  }
  Geometry made{.tiles = tiling.tiles,
                .blocks = even_grid(tiling.tiles, tiler.most_blocks),
                .second_blocks = tiling.second_blocks,
                .scratch_bytes = table_bytes + partials_bytes,
                .preface_bytes = table_bytes,
                .may_collect = tiler.can_collect(partials_bytes),
                .sweep = {.vectors = tiling.length,
                          .step = int(tiling.part_length),
                          .prefetch_tiles = tiling.prefetch_tiles},
                .tiling = tiling};
  std::ranges::copy(reduction.operands, made.sweep.bodies);
  return made;
}

std::optional<Config> tree_rule(const Problem& problem, const Device& /*device*/) {
  const uint64_t bytes = problem.bytes();
  Config config{.strategy = Strategy::tree, .load_hint = LoadHint::evict_first};
  if (problem.shape.is_across()) {
    config.unroll = 8;
    config.batches = bytes > 32 * mib ? 4 : bytes > 8 * mib ? 2 : 1;
  } else if (problem.partial_bytes() > 8 && bytes > mib) {
    // Its time goes into joining, which a long stretch saves.
    config.block_size = 128;
    config.unroll = 8;
    config.batches = bytes > 128 * mib ? 16 : bytes > 16 * mib ? 4 : 1;
  } else if (problem.shape.outputs() > 1 || bytes <= mib) {
    config.block_size = 128;
    config.unroll = bytes <= mib ? 2 : bytes <= 32 * mib ? 4 : 8;
  } else {
    config.unroll = 8;
  }
  return with_room_for_chunks(config, problem);
}

}  // namespace

StrategyInfo tree_strategy() {
  using enum Layout;
  StrategyInfo row =
      tree_family({flat, rows, columns, view_rows, view_columns, list}, {"tree/runs.cuh", "Trees"});
  row.tunables.emplace_back("prefetch_tiles", always({0, 1}));
  row.may_collect = true;
  row.geometry = tree_geometry;
  row.rule = tree_rule;
  return row;
}

}  // namespace redux::core
