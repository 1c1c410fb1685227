// What the strategies for rows, columns and segments share: they deal tiles out to blocks.
#pragma once

#include <algorithm>
#include <bit>

#include "runtime/src/strategies/strategy.hpp"

namespace redux::core {

inline constexpr std::uint64_t warp_size = 32;

// How much the first blocks prefetch between them. More holds up the loads that they wait for.
inline constexpr std::uint64_t most_opening_bytes = 4 * mib;

// A geometry in the making.
struct Tiler {
  Tiler(const Config& of_config, const Reduction& reduction, int sm_count);

  // Whether the operands, and any multiple of these counts of elements, fall on whole vectors.
  bool is_aligned(std::uint64_t counts) const {
    return (addresses | counts * element_bytes) % config.vector_bytes == 0;
  }

  // Cuts the `length` of each of `wholes` tiles into parts that are a multiple of `unit` long, as
  // many as are wanted and have room for their partials.
  Geometry with_parts(std::uint64_t wholes, std::uint64_t length, std::uint64_t wanted,
                      std::uint64_t unit, std::uint64_t room_bytes = kernel::partials_bytes);

  // If the config prefetches, has the first of these blocks ask for the start of the input.
  void prefetch_opening(std::uint64_t blocks, int sm_count);

  // Whether blocks of the same launch can poll for these partials, in a workspace's slots.
  bool can_collect(std::uint64_t partials_bytes) const;

  // Of a CutEnds, with any padding.
  std::uint64_t cut_ends_bytes() const {
    return std::max<std::uint64_t>(partial_bytes, 16) + 2 * partial_bytes;
  }

  const Config& config;
  std::uint64_t block_size;
  std::uint64_t element_bytes;
  std::uint64_t partial_bytes;
  std::uint64_t most_blocks;
  std::uint64_t least_joining_lanes = 1;  // that combine the parts of one output
  std::uint64_t addresses = 0;            // of the operands, ORed together
  kernel::Tiling tiling{};
};

inline kernel::u8 bits_of(std::uint64_t power_of_two) {
  return kernel::u8(std::countr_zero(power_of_two));
}

Objection tiled_objection(const Config& config, const Problem& problem);

// Whether a map leaves registers for several loads at once, or for many threads.
inline bool is_light_map(const Config& config, const Problem& problem) {
  return problem.partial_bytes() <= 16 && load_bytes(config, problem) <= 32;
}

// A spread of `batches` and `lanes`.
std::vector<Config> tiled_openings(const Config& kernel);

// For those whose blocks search for their work, and so should all start at once: a spread of
// `blocks_per_sm`, and a map's config that leaves registers for them all if it can.
std::vector<Config> one_wave_openings(const Config& kernel);
Config with_one_wave_of_registers(Config config, const Problem& problem, const Device& device);

// For those in which a thread takes several whole runs, with whether their quicker path serves.
StrategyInfo short_runs_strategy(Layout layout, KernelTemplate kernel);
Geometry short_runs_geometry(Tiler tiler, bool is_simple);
Config short_runs_rule(Strategy strategy, int longest);
std::vector<Config> short_runs_shortlist(Strategy strategy);

}  // namespace redux::core
