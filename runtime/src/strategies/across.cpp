#include "runtime/src/strategies/across.hpp"

namespace redux::core {
namespace {

bool columns_suit(const Config& config, const Shape& tuned, const Problem& wanted) {
  return config.column_loads == ColumnLoads::narrow || has_whole_vectors(config, wanted) ||
         (wanted.shape.inner == tuned.inner && wanted.shape.is_spaced == tuned.is_spaced);
}

}  // namespace

bool takes_wide_loads(const Tiler& tiler, const Reduction& reduction) {
  const kernel::Tiling& tiling = tiler.tiling;
  const Loops* view = reduction.placement.view.get();
  if (reduction.problem.shape.is_spaced) return false;
  if (!view) return tiler.is_aligned(tiling.inner | tiling.length_stride | tiling.outer_stride);
  std::uint64_t counts = view->kept().front().size.value;
  for (const Loop& loop : view->all) {
    if (&loop == view->kept().data()) continue;
    for (int k = 0; k < info(reduction.problem.op).operands; ++k) counts |= loop.strides[k];
  }
  return tiler.is_aligned(counts);
}

void prefetch_if_small(Geometry& geometry, const Reduction& reduction, int sm_count) {
  const Problem& problem = reduction.problem;
  kernel::Tiling& tiling = geometry.tiling;
  const bool is_dense =
      problem.shape.layout == Layout::columns && !info(problem.op).map &&
      tiling.length_stride == tiling.inner &&
      (problem.shape.outer == 1 || tiling.outer_stride == tiling.length * tiling.inner);
  if (!is_dense || problem.bytes() > most_opening_bytes) return;
  tiling.lead = std::min<kernel::u32>(geometry.blocks, 2 * sm_count);
  tiling.opening = kernel::u32(problem.size() / std::max(tiling.lead, 1U));
}

int totals_bytes(const Config& config, const Problem& problem) {
  return config.vector_bytes / info(problem.dtype).bytes * problem.partial_bytes();
}

bool has_whole_vectors(const Config& config, const Problem& problem) {
  return !problem.shape.is_spaced &&
         problem.shape.inner * info(problem.dtype).bytes % config.vector_bytes == 0;
}

Config with_room_for_totals(Config config, const Problem& problem, int most_bytes) {
  while (totals_bytes(config, problem) > most_bytes &&
         config.vector_bytes > std::max(4, info(problem.dtype).bytes)) {
    config.vector_bytes /= 2;
  }
  if (totals_bytes(config, problem) > 128) config.block_size = 128;
  return config;
}

StrategyInfo across_strategy(Layout layout, KernelTemplate kernel) {
  return {.layouts = {layout},
          .kernel = kernel,
          .has_second_pass = true,
          .tunables = {"vector_bytes", "load_hint", "batches", "column_loads", "threads_per_sm"},
          .suits = columns_suit};
}

}  // namespace redux::core
