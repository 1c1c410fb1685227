// Strategy `view_rows`: a group of threads takes each run of a view, through all its pieces.
#include <algorithm>

#include "runtime/src/problem/view.hpp"
#include "runtime/src/strategies/tiling.hpp"

namespace redux::core {
namespace {

using std::uint64_t;

// So many fit in every piece, wherever it starts.
uint64_t vectors_in_a_piece(const Tiler& tiler, const Reduction& reduction) {
  const Shape& shape = reduction.problem.shape;
  uint64_t strides = 0;
  uint64_t skews = 0;  // in bytes, between the operands
  const Loops* view = reduction.placement.view.get();
  for (int k = 0; k < info(reduction.problem.op).operands; ++k) {
    skews |= reinterpret_cast<uint64_t>(reduction.operands[k]) -
             reinterpret_cast<uint64_t>(reduction.operands[0]);
    for (std::size_t i = 1; view && i < view->all.size(); ++i) {
      const Loop& loop = view->all[i];
      if (loop.size.value > 1) strides |= loop.strides[k];
      skews |= (loop.strides[k] - loop.strides[0]) * tiler.element_bytes;
    }
  }
  if (shape.is_spaced || skews % tiler.config.vector_bytes != 0) return 0;
  const uint64_t lanes = tiler.config.vector_bytes / tiler.element_bytes;
  // Every piece starts at a multiple of so many elements.
  const uint64_t starts =
      (view ? strides : shape.piece) | tiler.addresses / tiler.element_bytes | lanes;
  const uint64_t longest_head = lanes - (uint64_t{1} << std::countr_zero(starts));
  return (shape.piece - std::min(longest_head, shape.piece)) / lanes;
}

kernel::Pieces pieces_of(const Tiler& tiler, const Reduction& reduction) {
  const Shape& shape = reduction.problem.shape;
  const uint64_t count = shape.length / std::max<uint64_t>(shape.piece, 1);
  const uint64_t vectors = vectors_in_a_piece(tiler, reduction);
  const uint64_t body = vectors * tiler.config.vector_bytes / tiler.element_bytes;
  const uint64_t edges = shape.piece - body;
  return {{divisor_of(vectors), count * vectors}, {divisor_of(edges), count * edges}, body};
}

Geometry view_rows_geometry(const Config& config, const Reduction& reduction, int sm_count) {
  Tiler tiler(config, reduction, sm_count);
  const Problem& problem = reduction.problem;
  const uint64_t block_size = tiler.block_size;
  kernel::Pieces pieces = pieces_of(tiler, reduction);
  const kernel::Cover& bulk = pieces.body_length > 0 ? pieces.vectors : pieces.edges;
  const uint64_t share = uint64_t(config.unroll) * config.batches;

  // Short pieces of neighbouring runs make up a line of `lanes` threads between them.
  const uint64_t piece_lanes = std::bit_ceil(uint64_t{bulk.per_piece.value});
  const uint64_t in_line =
      std::clamp<uint64_t>(std::min<uint64_t>(config.lanes, block_size) / piece_lanes, 1,
                           std::bit_ceil(problem.shape.inner));
  const uint64_t lanes =
      std::bit_floor(std::clamp<uint64_t>(bulk.total * 3 / 2 / share, 1, block_size / in_line));
  pieces.along_bits = bits_of(in_line > 1 ? std::min(piece_lanes, lanes) : lanes);
  pieces.across_bits = bits_of(block_size / lanes);

  const uint64_t parts = divide_to_nearest(bulk.total, share * lanes);
  Geometry made = tiler.with_parts(divide_up(tiler.tiling.outputs, block_size / lanes), bulk.total,
                                   parts, config.unroll * lanes);
  for (kernel::Cover* cover : {&pieces.vectors, &pieces.edges}) {
    cover->per_part =
        cover == &bulk ? made.tiling.part_length : divide_up(cover->total, made.tiling.parts);
  }
  made.pieces = pieces;
  return made;
}

Objection view_rows_objection(const Config& config, const Problem& problem) {
  if (problem.has_long_partial() ||
      config.block_size * problem.partial_bytes() <= most_shared_bytes) {
    return tiled_objection(config, problem);
  }
  return "block_size is too large for this operator's views";
}

// A short piece would leave too much of itself to the edges, unless the vectors divide it.
int best_vector_bytes(const Problem& problem) {
  const int element_bytes = info(problem.dtype).bytes;
  const uint64_t piece_bytes = problem.shape.piece * element_bytes;
  if (problem.shape.is_spaced || piece_bytes >= 256) return 16;
  return std::max({4, element_bytes, 1 << std::countr_zero(piece_bytes | 16)});
}

std::optional<Config> view_rows_rule(const Problem& problem, const Device& /*device*/) {
  // A thread's first load waits for its address, so each takes as many as fills the GPU once.
  const auto batches = std::bit_floor(std::clamp<uint64_t>(problem.bytes() / (3 * mib), 2, 16));
  return Config{.strategy = Strategy::view_rows,
                .vector_bytes = best_vector_bytes(problem),
                .load_hint = LoadHint::evict_first,
                .batches = int(batches)};
}

// A view's addresses leave no registers for a second load.
Config view_rows_for_map(Config config, const Problem& problem, const Device& device) {
  config.block_size = 256;
  config.blocks_per_sm = 0;
  config.unroll = 1;
  config.batches = int(std::min<uint64_t>(loads_in_one_wave(config, problem, device, 1024), 16));
  config.threads_per_sm = is_light_map(config, problem) ? 1024 : 0;
  return config;
}

bool vectors_fit(const Config& config, const Problem& problem) {
  return config.vector_bytes == best_vector_bytes(problem);
}

}  // namespace

StrategyInfo view_rows_strategy() {
  return {.layouts = {Layout::view_rows},
          .kernel = {"shapes/view_rows.cuh", "ViewRows"},
          .has_second_pass = true,
          .may_collect = true,
          .tunables = {"vector_bytes", "load_hint", "blocks_per_sm", "batches", "lanes",
                       "threads_per_sm"},
          .geometry = view_rows_geometry,
          .objection = view_rows_objection,
          .rule = view_rows_rule,
          .suits =
              [](const Config& config, const Shape& tuned, const Problem& wanted) {
                return vectors_fit(config, wanted) || wanted.shape.piece == tuned.piece;
              },
          .fit_to_map = view_rows_for_map,
          .is_worth_timing =
              [](const Config& config, const Problem& problem) {
                const uint64_t piece_bytes = problem.shape.piece * info(problem.dtype).bytes;
                return vectors_fit(config, problem) ||
                       config.vector_bytes == 1 << std::countr_zero(piece_bytes | 16);
              },
          .openings = tiled_openings};
}

}  // namespace redux::core
