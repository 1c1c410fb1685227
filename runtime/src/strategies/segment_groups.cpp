// Strategies `segment_groups` and `short_segments`: a group of threads takes each segment, and
// some helping blocks share the long segments of the heavy tiles.
#include <algorithm>

#include "runtime/src/strategies/scale.hpp"
#include "runtime/src/strategies/tiling.hpp"

namespace redux::core {
namespace {

using std::uint64_t;

// Gives how many there are: none, or at least two. If most tiles are heavy, each takes a batch.
uint64_t share_among_helpers(Tiler& tiler, const Problem& problem, bool is_mostly_heavy) {
  kernel::Tiling& tiling = tiler.tiling;
  tiling.segment_weight = 4;
  const uint64_t work = tiling.length + tiling.segment_weight * tiling.outputs;
  const uint64_t batch = tiler.block_size * tiler.config.batch_elements(problem.dtype);
  const auto most = std::min<uint64_t>(
      {tiler.most_blocks, kernel::max_blocks, kernel::partials_bytes / tiler.cut_ends_bytes()});
  uint64_t helpers = std::min<uint64_t>(work / (is_mostly_heavy ? batch : tiling.heaviest), most);
  // One block could read all of so short an input, and not hold a call up for long.
  if (helpers < 2 || (!is_mostly_heavy && tiling.length <= 32 * batch)) helpers = 0;
  tiling.part_length = divide_up(work, std::max<uint64_t>(helpers, 1));
  if (helpers == 0) tiling.heaviest = tiling.length;
  return helpers;
}

Geometry groups_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  const Problem& problem = reduction.problem;
  Tiler tiler(config, reduction, sm_count);
  kernel::Tiling& tiling = tiler.tiling;
  const uint64_t mean = problem.shape.run_length();
  const uint64_t share = uint64_t(config.batch_elements(problem.dtype)) * config.batches;
  const uint64_t lanes =
      std::bit_floor(std::clamp<uint64_t>(3 * mean / share, 1, tiler.block_size));
  tiling.lane_bits = bits_of(lanes);
  tiling.tiles = divide_up(tiling.outputs, tiler.block_size / lanes);
  tiling.heaviest = std::max<uint64_t>(4 * share * tiler.block_size, tiling.length / 2048);
  const bool is_mostly_heavy = mean > tiling.heaviest;
  const uint64_t helpers = share_among_helpers(tiler, problem, is_mostly_heavy);

  tiling.parts = kernel::u32(helpers);
  tiling.longest_unsorted = std::min<uint64_t>(4 * share * lanes, 1 << 30);
  tiling.prefetch_tiles = kernel::u8(config.prefetch_tiles);
  tiler.prefetch_opening(helpers + tiling.tiles, sm_count);
  if (helpers > 0)
    tiling.second_blocks = kernel::u32(divide_up((helpers - 1) * 32, tiler.block_size));
  return {.tiles = helpers + tiling.tiles,
          .blocks = unsigned(helpers + tiling.tiles),
          .second_blocks = tiling.second_blocks,
          .scratch_bytes = helpers * tiler.cut_ends_bytes(),
          .state_spares_second_pass = !is_mostly_heavy,
          .tiling = tiling};
}

std::optional<Config> groups_rule(const Problem& problem, const Device& device) {
  return Config{.strategy = Strategy::segment_groups,
                .unroll = 8,
                .load_hint = LoadHint::evict_first,
                .blocks_per_sm = 2,
                .prefetch_tiles = 1,
                .batches = power_within(Scale(problem, device).rounds / 2, 1, 4),
                .threads_per_sm = 1024};
}

std::optional<Config> short_rule(const Problem& problem, const Device& device) {
  const double rounds = Scale(problem, device).rounds;
  if (problem.shape.run_length() > (rounds > 1 ? 16 : 256)) return std::nullopt;
  return Config{.strategy = Strategy::short_segments,
                .unroll = std::min(info(problem.dtype).bytes, 2),
                .load_hint = LoadHint::evict_first,
                .blocks_per_sm = 2,
                .prefetch_tiles = 1,
                .batches = power_within(4 * rounds, 1, 8),
                .threads_per_sm = device.arch == 75 ? 1024 : 1536};  // all that its SM holds
}

std::vector<Config> with_launches(std::vector<Config> kernels) {
  for (Config& config : kernels) config.blocks_per_sm = std::max(512 / config.block_size, 1);
  return varied(varied(kernels, &Config::batches, {1, 2, 4, 8}), &Config::prefetch_tiles,
                {0, 1, 2});
}

std::vector<Config> groups_shortlist(const Problem& /*problem*/, const Device& /*device*/) {
  std::vector<Config> kernels;
  for (const auto& [block_size, unroll, threads_per_sm] : {std::array{64, 8, 1024},
                                                           {128, 2, 1536},
                                                           {128, 4, 1024},
                                                           {256, 4, 1024},
                                                           {256, 8, 1024},
                                                           {256, 8, 0},
                                                           {512, 8, 1024}}) {
    kernels.push_back({.strategy = Strategy::segment_groups,
                       .block_size = block_size,
                       .unroll = unroll,
                       .load_hint = LoadHint::evict_first,
                       .threads_per_sm = threads_per_sm});
  }
  return with_launches(kernels);
}

// Large blocks make few tiles, and the helpers can then see at a glance that they have no work.
std::vector<Config> short_shortlist(const Problem& /*problem*/, const Device& /*device*/) {
  const std::vector kernels =
      in_sizes({.strategy = Strategy::short_segments, .load_hint = LoadHint::evict_first},
               {{128, 1}, {256, 2}, {512, 2}});
  return with_launches(varied(kernels, &Config::threads_per_sm, {1536, 2048}));
}

}  // namespace

StrategyInfo segment_groups_strategy() {
  return {.layouts = {Layout::segments},
          .rank = 2,
          .kernel = {"shapes/segment_groups.cuh", "SegmentGroups"},
          .has_second_pass = true,
          .tunables = {{"blocks_per_sm", always(powers_of_two(16))},
                       {"batches", always(powers_of_two(32))},
                       {"threads_per_sm", always({1024, 0, 1536})},
                       "load_hint",
                       "prefetch_tiles"},
          .geometry = groups_geometry,
          .objection = tiled_objection,
          .rule = groups_rule,
          .openings = [](const Config& kernel) { return with_launches({kernel}); },
          .shortlist = groups_shortlist};
}

StrategyInfo short_segments_strategy() {
  StrategyInfo row = segment_groups_strategy();
  row.rank = 1;
  row.kernel.name = "ShortSegments";
  row.rule = short_rule;
  std::ranges::find(row.tunables, "threads_per_sm", &OwnTunable::name)->search =
      always({1536, 2048});
  row.shortlist = short_shortlist;
  row.objection = [](const Config& config, const Problem& problem) -> Objection {
    // A longer chain of additions would break the error bound.
    if (config.batch_elements(problem.dtype) <= 16) return tiled_objection(config, problem);
    return "unroll must be at most the bytes of an element for this strategy";
  };
  row.is_worth_timing = [](const Config&, const Problem& problem) {
    return problem.shape.run_length() <= 256;
  };
  return row;
}

}  // namespace redux::core
