#include "runtime/src/model/rule.hpp"

#include <algorithm>
#include <array>

namespace redux::core {
namespace {

struct Band {
  std::uint64_t most_bytes;
  bool is_single;
  int block_size;
  int unroll;
  LoadHint load_hint;
  int blocks_per_sm;
  int prefetch_tiles;
};

constexpr std::uint64_t kib = 1024;

// Drawn from the winners on an H100. Exported tables count on these kernels as their last resort
// where nothing may be compiled, so a later rule must leave this one in lookup behind it.
constexpr auto bands = std::to_array<Band>({
    {16 * kib, true, 256, 4, LoadHint::plain, 0, 1},
    {64 * kib, true, 512, 8, LoadHint::plain, 0, 1},
    {1024 * kib, false, 128, 2, LoadHint::no_allocate, 0, 1},
    {32 * kib * kib, false, 256, 8, LoadHint::no_allocate, 4, 0},
    {~std::uint64_t{0}, false, 256, 8, LoadHint::no_allocate, 0, 0},
});

// `mailbox` relies on the order in which blocks start, which we have tested only on these.
constexpr std::array mailbox_archs = {90};

}  // namespace

Config built_in_rule(const Problem& problem, const Device& device) {
  const Band& band = *std::ranges::lower_bound(bands, problem.bytes(), {}, &Band::most_bytes);
  const bool trusts_mailbox = std::ranges::count(mailbox_archs, device.arch) > 0;
  const Strategy across_blocks = trusts_mailbox ? Strategy::mailbox : Strategy::ticket;
  Config config{
      .strategy = band.is_single ? Strategy::single : across_blocks,
      .block_size = band.block_size,
      .unroll = band.unroll,
      .load_hint = band.load_hint,
      .blocks_per_sm = band.blocks_per_sm,
      .prefetch_tiles = band.prefetch_tiles,
      .sweep = problem.input == REDUX_PRODUCED ? Direction::backward : Direction::forward,
  };
  // A long partial makes each block's finish dearer, so until that is negligible, take fewer
  // blocks.
  if (problem.partial_bytes() > 8 && &band == &bands.back() &&
      problem.bytes() < 2 * kib * kib * kib)
    config.blocks_per_sm = 8;
  if (problem.mode == REDUX_EXACT && !band.is_single) config.strategy = Strategy::atomic;
  // These have more to do for each element, or twice the loads, and so need the registers.
  if (problem.partial_bytes() > 16 || info(problem.op).inputs == 2) {
    config.unroll = std::min(config.unroll, 4);
  }
  config.elements_per_thread = config.batch_elements(problem.dtype);
  return config;
}

}  // namespace redux::core
