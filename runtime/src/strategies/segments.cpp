// Strategies `segments` and `view_segments`: each block takes an equal share of the elements and
// the segments together.
#include <algorithm>

#include "runtime/src/strategies/scale.hpp"
#include "runtime/src/strategies/tiling.hpp"

namespace redux::core {
namespace {

using std::uint64_t;

// More would be faster on the lengths that are tuned, but would leave a lone huge segment to one
// block for too long.
constexpr int segment_batches = 32;

void deal_by_count(Tiler& tiler, uint64_t each, uint64_t mean) {
  kernel::Tiling& tiling = tiler.tiling;
  const uint64_t lanes = tiler.block_size / std::min(std::bit_ceil(each), tiler.block_size);
  tiling.segments_each = each;
  tiling.part_length = (mean + tiling.segment_weight) * each;
  tiling.lane_bits = bits_of(lanes);
  // Sorting takes about as long as eight batches. But narrow groups load too little at a time to
  // keep memory busy for long.
  const uint64_t batch = lanes * tiling.segment_weight;
  const uint64_t longest =
      lanes >= 16 ? std::max(mean + mean / 8, 8 * batch) : (tiling.is_simple ? 8 : 2) * batch;
  tiling.longest_unsorted = each == 1 ? tiling.length : longest;
}

Geometry segments_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  Tiler tiler(config, reduction, sm_count);
  kernel::Tiling& tiling = tiler.tiling;
  const uint64_t count = std::max<uint64_t>(tiling.outputs, 1);
  // A round of tiny segments, a few to a thread, takes a block about as long as a few batches. To
  // weigh them more gains up to 5% on Pareto lengths, and costs one huge segment among tiny ones
  // more than that.
  tiling.segment_weight = config.batch_elements(reduction.problem.dtype);
  const uint64_t work = tiling.length + tiling.segment_weight * count;
  const uint64_t batch = tiler.block_size * tiling.segment_weight;
  const uint64_t ends_bytes = tiler.cut_ends_bytes();
  const auto most = std::min<uint64_t>(
      {tiler.most_blocks, kernel::max_blocks, kernel::partials_bytes / ends_bytes});
  uint64_t blocks = std::clamp<uint64_t>(divide_to_nearest(work, batch), 1, most);
  // So short an input is not worth a search or a second pass, even if one block gets it all.
  tiling.is_simple =
      blocks == 1 || tiling.length <= batch * std::min<uint64_t>(config.batches, 4 * count);
  const uint64_t one_wave = sm_count * 1024 / config.block_size;  // that any GPU can run at once
  if (tiling.is_simple) blocks = std::max(blocks, std::min({count, most, one_wave}));
  // Where the segments are all alike, the cuts then fall between them as far as they can.
  if (blocks >= 2 * count && !tiling.is_simple) {
    blocks -= blocks % count;
    tiling.part_length = divide_up(work, blocks);
  } else {
    deal_by_count(tiler, divide_up(count, blocks), divide_up(tiling.length, count));
    blocks = divide_up(count, tiling.segments_each);
  }
  tiling.mean_length = float(tiling.length) / float(count);
  tiling.tiles = blocks;
  tiling.prefetch_tiles = kernel::u8(config.prefetch_tiles);
  if (!tiling.is_simple)
    tiling.second_blocks = kernel::u32(divide_up((blocks - 1) * 32, tiler.block_size));
  return {
      .tiles = blocks,
      .blocks = unsigned(blocks),
      .second_blocks = tiling.second_blocks,
      .scratch_bytes = tiling.is_simple ? 0 : blocks * ends_bytes,
      // Segments that may go by count are seldom cut, and their last block can join those that are.
      .state_spares_second_pass = tiling.segments_each > 0,
      .tiling = tiling};
}

Objection segments_objection(const Config& config, const Problem& problem) {
  const OpInfo& op = info(problem.op);
  if (config.segment_stage == SegmentStage::scan &&
      (config.block_size > 256 || op.is_custom() || op.operands > 1 || op.map ||
       problem.partial_bytes() > 16)) {
    return "segment_stage scan takes a block_size of up to 256, and a built-in operator with one "
           "input and a small accumulator";
  }
  return tiled_objection(config, problem);
}

// A block takes some microseconds to find its segments, so all the blocks start at once. That pays
// only where segments must be split to fill the GPU, or are many and tiny.
std::optional<Config> segments_rule(const Problem& problem, const Device& device) {
  const Scale scale(problem, device);
  const uint64_t mean = problem.shape.run_length();
  const bool are_long = mean * info(problem.dtype).bytes > 256 * kib;
  const bool are_tiny = mean <= 8 && scale.rounds > 1;
  if (scale.is_light && !are_long && !are_tiny) return std::nullopt;
  return Config{.strategy = Strategy::segments,
                .load_hint = LoadHint::evict_first,
                .blocks_per_sm = 4,
                .prefetch_tiles = 1,
                .batches = segment_batches,
                .threads_per_sm = problem.partial_bytes() > 16 ? 0 : 1024};
}

std::vector<Config> segments_openings(const Config& kernel) {
  std::vector<Config> configs = one_wave_openings(kernel);
  for (Config& config : configs) {
    config.prefetch_tiles = 1;
    config.batches = segment_batches;
  }
  return configs;
}

std::vector<Config> segments_shortlist(const Problem& /*problem*/, const Device& /*device*/) {
  const Config sort{.strategy = Strategy::segments,
                    .load_hint = LoadHint::evict_first,
                    .batches = segment_batches,
                    .threads_per_sm = 1024};
  Config scan = sort;
  scan.unroll = 2;
  scan.segment_stage = SegmentStage::scan;
  return varied(varied({sort, scan}, &Config::blocks_per_sm, {2, 4, 16}), &Config::prefetch_tiles,
                {1, 2});
}

bool stage_is_worth_timing(const Config& config, const Problem& problem) {
  return config.segment_stage == SegmentStage::sort ||
         problem.shape.length / 256 < problem.shape.outer;
}

}  // namespace

StrategyInfo segments_strategy() {
  return {.layouts = {Layout::segments},
          .kernel = {"shapes/segments.cuh", "Segments"},
          .has_second_pass = true,
          .tunables = {{"blocks_per_sm", always(powers_of_two(32))},
                       {"batches", always({segment_batches})},
                       "threads_per_sm",
                       "load_hint",
                       "prefetch_tiles",
                       "segment_stage"},
          .geometry = segments_geometry,
          .objection = segments_objection,
          .rule = segments_rule,
          .is_worth_timing = stage_is_worth_timing,
          .openings = segments_openings,
          .shortlist = segments_shortlist};
}

// It loads no vectors, so it has no hint, prefetch or scan.
StrategyInfo view_segments_strategy() {
  StrategyInfo row = segments_strategy();
  row.layouts = {Layout::view_segments};
  row.kernel = {"shapes/view_segments.cuh", "ViewSegments"};
  row.tunables.erase(std::ranges::find(row.tunables, "load_hint", &OwnTunable::name),
                     row.tunables.end());
  row.shortlist = StrategyInfo{}.shortlist;
  row.rule = [](const Problem&, const Device&) {
    return std::optional(Config{
        .strategy = Strategy::view_segments, .blocks_per_sm = 4, .batches = segment_batches});
  };
  return row;
}

}  // namespace redux::core
