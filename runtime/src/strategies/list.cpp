// Strategies `list` and `each`: each block takes an equal share of the elements and the arrays.
#include "runtime/src/problem/list.hpp"

#include "runtime/src/strategies/tiling.hpp"

namespace redux::core {
namespace {

using std::uint64_t;

Geometry list_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  Tiler tiler(config, reduction, sm_count);
  kernel::Tiling& tiling = tiler.tiling;
  const Shape& shape = reduction.problem.shape;
  const bool is_joined = shape.layout == Layout::list;
  // However short an array is, the block waits for it as for a whole batch.
  const uint64_t batch = tiler.block_size * config.batch_elements(reduction.problem.dtype);
  const uint64_t work = shape.length + batch * shape.outer;
  const uint64_t blocks =
      std::clamp<uint64_t>(divide_to_nearest(work, batch * config.batches), 1,
                           std::min<uint64_t>(tiler.most_blocks, kernel::max_blocks));
  tiling.outputs = shape.outer;
  tiling.segment_weight = kernel::u32(batch);
  tiling.part_length = divide_up(work, blocks);
  tiling.tiles = tiling.parts = kernel::u32(blocks);
  tiling.second_lane_bits = bits_of(tiler.block_size);
  tiling.second_blocks = is_joined ? 1 : kernel::u32(divide_up(blocks * 32, tiler.block_size));
  const uint64_t table_bytes = table_bytes_of(reduction.placement);
  return {.tiles = blocks,
          .blocks = unsigned(blocks),
          .second_blocks = tiling.second_blocks,
          .scratch_bytes =
              table_bytes + blocks * (is_joined ? tiler.partial_bytes : tiler.cut_ends_bytes()),
          .preface_bytes = table_bytes,
          .tiling = tiling};
}

// A block takes some microseconds to find its arrays, so all the blocks start at once.
template <Strategy strategy>
std::optional<Config> list_rule(const Problem& problem, const Device& /*device*/) {
  return Config{.strategy = strategy,
                .load_hint = LoadHint::evict_first,
                .blocks_per_sm = 4,
                .threads_per_sm = problem.partial_bytes() > 16 ? 0 : 1024};
}

}  // namespace

StrategyInfo list_strategy() {
  return {.layouts = {Layout::list},
          .kernel = {"shapes/list.cuh", "JoinedList"},
          .has_second_pass = true,
          .tunables = {"load_hint",
                       {"blocks_per_sm", always(powers_of_two(32))},
                       "batches",
                       "threads_per_sm"},
          .geometry = list_geometry,
          .objection = tiled_objection,
          .rule = list_rule<Strategy::list>,
          .fit_to_map = with_one_wave_of_registers,
          .openings = one_wave_openings};
}

StrategyInfo each_strategy() {
  StrategyInfo row = list_strategy();
  row.layouts = {Layout::each};
  row.kernel.name = "EachOfList";
  row.rule = list_rule<Strategy::each>;
  return row;
}

}  // namespace redux::core
