#include "tuner/search/sense.hpp"

#include <algorithm>
#include <bit>

namespace redux::tuner {

bool makes_sense(const Config& config, const Problem& problem) {
  const Shape& shape = problem.shape;
  const std::uint64_t element_bytes = info(problem.dtype).bytes;
  const std::uint64_t vector_bytes = config.vector_bytes;
  switch (config.strategy) {
    case Strategy::single: return problem.bytes() <= 1 << 20;
    case Strategy::rows: return shape.length * element_bytes > 16;
    case Strategy::short_rows: {
      const auto room = std::max<std::uint64_t>(std::bit_ceil(shape.length) * element_bytes, 4);
      return config.longest_short_run() * element_bytes == room &&
             vector_bytes == std::min<std::uint64_t>(room, 16);
    }
    case Strategy::short_columns:
      return config.longest_short_run() ==
                 std::max<std::uint64_t>(std::bit_ceil(shape.length), 2) &&
             config.elements_per_thread <= 64;
    case Strategy::columns: {
      const std::uint64_t row_bytes = shape.inner * element_bytes;
      if (std::uint64_t(config.unroll) > std::bit_ceil(shape.length)) return false;
      if (config.column_loads == ColumnLoads::wide) return row_bytes % vector_bytes == 0;
      // Wide loads lose only where there is much to store.
      return config.batch_elements(problem.dtype) <= 32 &&
             (!problem.has_aligned_rows() || shape.length <= 32);
    }
    case Strategy::segments:
      return config.segment_stage == SegmentStage::sort || shape.length / 256 < shape.outer;
    default: return true;
  }
}

}  // namespace redux::tuner
