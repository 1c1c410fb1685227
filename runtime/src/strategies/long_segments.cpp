// Strategy `long_segments`: the segments are cut into parts, a block each, as long rows are.
#include <algorithm>

#include "runtime/src/strategies/scale.hpp"
#include "runtime/src/strategies/tiling.hpp"

namespace redux::core {
namespace {

using std::uint64_t;

Geometry long_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  Tiler tiler(config, reduction, sm_count);
  const uint64_t count = std::max<uint64_t>(tiler.tiling.outputs, 1);
  // The sets are of one size as far as can be, since a small set has few blocks for a huge segment.
  const uint64_t sets = divide_up(count, warp_size);
  tiler.tiling.segments_each = divide_up(count, sets);
  tiler.least_joining_lanes = warp_size;

  // What a segment's blocks have room for. It may start and end within a part, and its set may
  // have more of the input than the others.
  const uint64_t batch = tiler.block_size * config.batch_elements(reduction.problem.dtype);
  const uint64_t part = batch * config.batches;
  const uint64_t spanned = reduction.problem.shape.run_length() + batch;
  const uint64_t room = spanned + (sets > 1 ? spanned / 4 : 0) + part;
  const uint64_t parts = divide_up(room, part);

  // A block cannot know its tile before it waits, so only the input's opening is prefetched.
  tiler.tiling.prefetch_tiles = 0;
  tiler.prefetch_opening(count * parts, sm_count);
  return tiler.with_parts(tiler.tiling.outputs, room, parts, 1);
}

// Among more sets than this, one huge segment would get too few of the blocks.
bool are_few_and_long(const Problem& problem) {
  return problem.shape.outer <= 8 * warp_size && problem.shape.run_length() >= 1024;
}

std::optional<Config> long_rule(const Problem& problem, const Device& device) {
  const Scale scale(problem, device);
  if (!are_few_and_long(problem) ||
      problem.shape.run_length() * info(problem.dtype).bytes <= 32 * kib)
    return std::nullopt;
  return Config{.strategy = Strategy::long_segments,
                .block_size = 128,
                .unroll = !scale.is_small && scale.is_light ? 8 : 4,
                .load_hint = LoadHint::evict_first,
                .prefetch_tiles = 1,
                .batches = scale.rounds > 4 ? 2 : 1};
}

std::vector<Config> with_long_launches(const std::vector<Config>& kernels) {
  return varied(varied(kernels, &Config::batches, {1, 2, 4, 8}), &Config::prefetch_tiles, {0, 1});
}

std::vector<Config> long_shortlist(const Problem& /*problem*/, const Device& /*device*/) {
  return with_long_launches(
      in_sizes({.strategy = Strategy::long_segments, .load_hint = LoadHint::evict_first},
               {{128, 2}, {128, 4}, {128, 8}, {256, 8}}));
}

bool long_suits(const Config& /*config*/, const Shape& tuned, const Problem& wanted) {
  return are_few_and_long(wanted) ||
         (wanted.shape.outer == tuned.outer && wanted.shape.length == tuned.length);
}

}  // namespace

StrategyInfo long_segments_strategy() {
  return {
      .layouts = {Layout::segments},
      .rank = -1,
      .kernel = {"shapes/long_segments.cuh", "LongSegments"},
      .has_second_pass = true,
      .may_collect = true,
      .tunables = {"load_hint", {"prefetch_tiles", always({0, 1})}, "batches", "threads_per_sm"},
      .geometry = long_geometry,
      .objection = tiled_objection,
      .rule = long_rule,
      .suits = long_suits,
      .is_worth_timing = [](auto&, const Problem& problem) { return are_few_and_long(problem); },
      .openings = [](const Config& kernel) { return with_long_launches({kernel}); },
      .shortlist = long_shortlist};
}

}  // namespace redux::core
