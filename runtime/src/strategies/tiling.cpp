#include "runtime/src/strategies/tiling.hpp"

#include <algorithm>
#include <bit>

namespace redux::core {
namespace {

using kernel::u32;
using kernel::u8;
using std::uint64_t;

constexpr uint64_t divide_to_nearest(uint64_t a, uint64_t b) { return (a + b / 2) / b; }

u8 bits_of(uint64_t power_of_two) { return u8(std::countr_zero(power_of_two)); }

class Tiler {
 public:
  Tiler(const Config& config, const Problem& problem, int sm_count, const void* input,
        const void* second_input, const Placement& placement)
      : config_(config),
        problem_(problem),
        block_size_(config.block_size),
        element_bytes_(info(problem.dtype).bytes),
        most_blocks_(config.blocks_per_sm == 0 || sm_count == 0 ? 1 << 30
                                                                : config.blocks_per_sm * sm_count),
        one_wave_(sm_count * 1024 / config.block_size),
        addresses_(reinterpret_cast<uint64_t>(input) | reinterpret_cast<uint64_t>(second_input)) {
    const Shape& shape = problem.shape;
    const uint64_t length_stride = placement.length_stride_in(shape);
    tiling_ = {.input = input,
               .outputs = shape.outputs(),
               .length = shape.length,
               .inner = shape.inner,
               .outer_stride = placement.outer_stride_in(shape),
               .length_stride = length_stride,
               .part_length = shape.length,
               .parts = 1,
               .offsets = placement.offsets};
    // A prefetch takes a whole stretch, and so would take a pitch's padding too.
    if (tiling_.outer_stride == shape.length) tiling_.prefetch_tiles = u8(config.prefetch_tiles);
  }

  Geometry short_runs() {
    tiling_.is_simple = problem_.shape.layout == Layout::rows
                            ? is_aligned(tiling_.length | tiling_.outer_stride)
                            : problem_.shape.outer == 1;
    return with_parts(divide_up(tiling_.outputs, block_size_ * config_.unroll), 1, 1);
  }

  Geometry rows() {
    const uint64_t batch = config_.batch_elements(problem_.dtype);
    const uint64_t share = batch * config_.batches;
    const uint64_t lanes =
        std::bit_floor(std::clamp<uint64_t>(tiling_.length * 3 / 2 / share, 1, block_size_));
    tiling_.lane_bits = bits_of(lanes);
    return with_parts(divide_up(tiling_.outputs, block_size_ / lanes),
                      divide_to_nearest(tiling_.length, share * block_size_), batch * block_size_);
  }

  // A line is no wider than the columns, and there are no more lines than the rows keep busy.
  Geometry columns() {
    const uint64_t width = config_.vector_bytes / element_bytes_;
    const uint64_t busy_lines = std::bit_ceil(divide_up(tiling_.length, config_.unroll));
    const uint64_t lanes =
        std::min({std::max<uint64_t>(config_.lanes, block_size_ / busy_lines),
                  std::bit_ceil(divide_up(tiling_.outputs, width)), block_size_});
    const uint64_t batch_rows = block_size_ / lanes * config_.unroll;
    tiling_.lane_bits = bits_of(lanes);
    tiling_.is_simple = is_aligned(tiling_.inner | tiling_.length_stride | tiling_.outer_stride);
    return with_parts(divide_up(tiling_.outputs, lanes * width),
                      divide_to_nearest(tiling_.length, batch_rows * config_.batches), batch_rows);
  }

  Geometry segments() {
    const uint64_t count = std::max<uint64_t>(tiling_.outputs, 1);
    // A round of tiny segments, a few to a thread, takes a block about as long as a few batches.
    tiling_.segment_weight = config_.batch_elements(problem_.dtype);
    const uint64_t work = tiling_.length + tiling_.segment_weight * count;
    const uint64_t batch = block_size_ * config_.batch_elements(problem_.dtype);
    const uint64_t partial = problem_.partial_bytes();
    const uint64_t ends_bytes = std::max<uint64_t>(partial, 16) + 2 * partial;  // with any padding
    const auto most =
        std::min<uint64_t>({most_blocks_, kernel::max_blocks, kernel::partials_bytes / ends_bytes});
    uint64_t blocks = std::clamp<uint64_t>(divide_to_nearest(work, batch), 1, most);
    // So short an input is not worth a search or a second pass, even if one block gets it all.
    tiling_.is_simple =
        blocks == 1 || tiling_.length <= batch * std::min<uint64_t>(config_.batches, 4 * count);
    if (tiling_.is_simple) blocks = std::max(blocks, std::min({count, most, one_wave_}));
    // Where the segments are all alike, the cuts then fall between them as far as they can.
    if (blocks >= 2 * count && !tiling_.is_simple) {
      blocks -= blocks % count;
      tiling_.part_length = divide_up(work, blocks);
    } else {
      deal_by_count(divide_up(count, blocks), divide_up(tiling_.length, count));
      blocks = divide_up(count, tiling_.segments_each);
    }
    tiling_.mean_length = float(tiling_.length) / float(count);
    tiling_.tiles = blocks;
    tiling_.prefetch_tiles = u8(config_.prefetch_tiles);
    const uint64_t cut_blocks = tiling_.is_simple ? 0 : blocks;
    if (cut_blocks > 0) tiling_.second_blocks = u32(divide_up((cut_blocks - 1) * 32, block_size_));
    return {{}, blocks, u32(blocks), tiling_.second_blocks, cut_blocks * ends_bytes, tiling_};
  }

 private:
  void deal_by_count(uint64_t each, uint64_t mean) {
    const uint64_t lanes = block_size_ / std::min(std::bit_ceil(each), block_size_);
    tiling_.segments_each = each;
    tiling_.part_length = (mean + tiling_.segment_weight) * each;
    tiling_.lane_bits = bits_of(lanes);
    // Sorting takes about as long as eight batches. But narrow groups load too little at a time to
    // keep memory busy for long.
    const uint64_t batch = lanes * config_.batch_elements(problem_.dtype);
    const uint64_t longest =
        lanes >= 16 ? std::max(mean + mean / 8, 8 * batch) : (tiling_.is_simple ? 8 : 2) * batch;
    tiling_.longest_unsorted = each == 1 ? tiling_.length : longest;
  }

  // Whether the inputs, and any multiple of these counts of elements, fall on whole vectors.
  bool is_aligned(uint64_t counts) const {
    return (addresses_ | counts * element_bytes_) % config_.vector_bytes == 0;
  }

  // Cuts each of `wholes` tiles into parts whose length is a multiple of `unit`, as many as are
  // wanted and have room for their partials.
  Geometry with_parts(uint64_t wholes, uint64_t wanted, uint64_t unit) {
    const uint64_t room =
        kernel::partials_bytes / problem_.partial_bytes() / std::max<uint64_t>(tiling_.outputs, 1);
    const uint64_t parts =
        std::min({wanted, room, kernel::max_blocks / std::max<uint64_t>(wholes, 1)});
    if (parts > 1) {
      tiling_.part_length = divide_up(divide_up(tiling_.length, parts), unit) * unit;
      tiling_.parts = u32(divide_up(tiling_.length, tiling_.part_length));
    }
    uint64_t scratch_bytes = 0;
    if (tiling_.parts > 1) {
      const uint64_t lanes = std::min(std::bit_ceil(divide_up(tiling_.parts, 4)), block_size_);
      tiling_.second_lane_bits = bits_of(lanes);
      tiling_.second_blocks = u32(divide_up(tiling_.outputs, block_size_ / lanes));
      scratch_bytes = tiling_.outputs * tiling_.parts * problem_.partial_bytes();
    }
    tiling_.tiles = wholes * tiling_.parts;
    return {{},
            tiling_.tiles,
            even_grid(tiling_.tiles, most_blocks_),
            tiling_.second_blocks,
            scratch_bytes,
            tiling_};
  }

  const Config& config_;
  const Problem& problem_;
  uint64_t block_size_;
  uint64_t element_bytes_;
  uint64_t most_blocks_;
  uint64_t one_wave_;   // of blocks, that any GPU can run at once
  uint64_t addresses_;  // ORed together
  kernel::Tiling tiling_{};
};

}  // namespace

Geometry tiled_geometry(const Config& config, const Problem& problem, int sm_count,
                        const void* input, const void* second_input, const Placement& placement) {
  Tiler tiler(config, problem, sm_count, input, second_input, placement);
  if (problem.shape.layout == Layout::segments) return tiler.segments();
  if (config.takes_short_runs()) return tiler.short_runs();
  return problem.shape.layout == Layout::columns ? tiler.columns() : tiler.rows();
}

}  // namespace redux::core
