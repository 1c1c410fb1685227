// Strategy `tree_segments`, for mode `invariant`: warps take the parts of the long segments, and
// then a group takes each segment.
#include <cmath>

#include "runtime/src/problem/list.hpp"
#include "runtime/src/strategies/chunked.hpp"

namespace redux::core {
namespace {

using std::uint64_t;

// What is left of a segment falls to one group, and so does the joining of its parts. This length
// keeps both short. Wide rows give enough threads with fewer parts.
uint64_t part_length_for(const Shape& shape, uint64_t batch) {
  const auto balanced = uint64_t(std::sqrt(double(shape.length))) * (shape.is_across() ? 1 : 2);
  return std::bit_floor(
      std::max({balanced, 2 * batch, shape.is_across() ? shape.size() >> 20 : 0}));
}

Geometry tree_segments_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  const Problem& problem = reduction.problem;
  const Shape& shape = problem.shape;
  Tiler tiler = chunked_tiler(config, reduction, sm_count);
  kernel::Tiling& tiling = tiler.tiling;
  const uint64_t batch = batch_of(config, problem);
  const auto blocks_for = [&](uint64_t threads) {
    return unsigned(std::min<uint64_t>(divide_up(threads, tiler.block_size), kernel::max_blocks));
  };

  const uint64_t part_lanes = tree_lanes(config, shape, warp_lanes);
  tiling.outputs = shape.outer;
  tiling.lane_bits = bits_of(part_lanes);
  tiling.part_length = part_length_for(shape, batch * part_lanes);
  tiling.part_bits = bits_of(tiling.part_length);
  tiling.parts = kernel::u32(
      shape.length < tiling.part_length ? 0 : divide_up(shape.length, tiling.part_length));
  tiling.tiles = tiling.parts * divide_up(shape.inner * part_lanes, warp_lanes);

  const uint64_t mean = shape.length / std::max<uint64_t>(shape.outer, 1);
  const uint64_t lanes = tree_lanes(config, shape, divide_up(mean, batch * config.batches));
  tiling.group_bits = bits_of(lanes);
  tiling.longest_unsorted = shape.is_across() ? max_size : 4 * lanes * batch * config.batches;
  tiling.second_blocks = std::max(blocks_for(shape.outputs() * lanes), 1U);

  Geometry made{.tiles = tiling.tiles,
                .blocks = blocks_for(tiling.tiles * warp_lanes),
                .second_blocks = tiling.second_blocks,
                .scratch_bytes = in_lines(8 * uint64_t{tiling.parts}) +
                                 tiling.parts * shape.inner * tiler.partial_bytes,
                .preface_bytes = table_bytes_of(reduction.placement),
                .tiling = tiling};
  if (shape.has_keys()) {
    made.cutting_blocks = unsigned(
        std::max<uint64_t>(divide_up(shape.length, tiler.block_size * kernel::keys_per_thread), 1));
    made.preface_bytes = in_lines(made.cutting_blocks * sizeof(kernel::u64));
    made.scratch_bytes += kernel::key_offsets_bytes(shape.outer);
  }
  made.scratch_bytes += made.preface_bytes;
  return made;
}

std::optional<Config> tree_segments_rule(const Problem& problem, const Device& /*device*/) {
  const Shape& shape = problem.shape;
  const uint64_t mean = shape.length / std::max<uint64_t>(shape.outer, 1);
  const bool are_short = !shape.has_keys() && mean <= 4 * chunk_of(problem);
  return with_room_for_chunks({.strategy = Strategy::tree_segments,
                               .unroll = are_short ? 2 : 4,
                               .load_hint = LoadHint::evict_first},
                              problem);
}

}  // namespace

StrategyInfo tree_segments_strategy() {
  using enum Layout;
  StrategyInfo row = tree_family({segments, view_segments, row_segments, keys, each},
                                 {"tree/segments.cuh", "SegmentTrees"});
  row.geometry = tree_segments_geometry;
  row.rule = tree_segments_rule;
  return row;
}

}  // namespace redux::core
