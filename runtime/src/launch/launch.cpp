#include "runtime/src/launch/launch.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/src/cuda/module.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/problem/map.hpp"

namespace redux::core {
namespace {

bool allows_dependent_launch(const Target& target) {
  constexpr int first_driver_to_capture_it = 12030;
  return target.gpu.model.arch >= 90 &&
         (!target.is_captured || driver().version >= first_driver_to_capture_it);
}

kernel::OperatorTraits traits_in(std::span<const std::uint8_t> image) {
  kernel::OperatorTraits traits{};
  const auto label = std::ranges::search(image, traits.label);
  if (image.end() - label.begin() < std::ptrdiff_t{sizeof traits}) {
    fail(REDUX_ERROR_NO_KERNEL, "the cubin does not describe its operator");
  }
  std::memcpy(&traits, label.data(), sizeof traits);
  return traits;
}

void pack(const Loops& loops, kernel::View& view) {
  view.reduced = loops.reduced().size();
  view.kept = loops.kept().size();
  view.first_index = loops.first_index;
  for (std::size_t i = 0; i < loops.all.size(); ++i) {
    std::memcpy(view.loops + i * loops.loop_bytes(), &loops.all[i], loops.loop_bytes());
  }
}

// Room for any kernel's arguments.
using AllArguments =
    kernel::WithMap<kernel::ViewArguments, most_map_operands, limits::map_results.most>;
static_assert(sizeof(AllArguments) <= 4096, "no GPU need take more");

// A map's own follow those of its layout.
void append_map(AllArguments& arguments, const Reduction& reduction) {
  char* end =
      reinterpret_cast<char*>(&arguments) + info(reduction.problem.shape.layout).arguments_bytes;
  const auto append = [&](const auto& record) {
    std::memcpy(std::exchange(end, end + sizeof record), &record, sizeof record);
  };
  for (const kernel::Binding& binding : reduction.bindings) append(binding);
  for (const auto& [value, second] : reduction.results) {
    append(kernel::Destination{value.data, second.data, info(value.dtype).encoding,
                               info(second.dtype).encoding});
  }
}

// Fills in the longest kind of arguments, of which each kernel takes as much as it needs.
void fill(kernel::ViewArguments& arguments, const Geometry& layout, const Reduction& reduction,
          const Scratch& scratch) {
  const auto& [value, second] = reduction.outputs;
  static_cast<kernel::Arguments&>(arguments) = {
      .sweep = layout.sweep,
      .blocks = layout.blocks,
      .value_encoding = info(value.dtype).encoding,
      .second_encoding = info(second.dtype).encoding,
      .state = scratch.state,
      .partials = scratch.partials,
      .value = value.data,
      .second = second.data,
      .receipt = scratch.receipt,
      .initial = reduction.initial,
      .ddof = reduction.ddof,
  };
  arguments.tiling = layout.tiling;
  arguments.tiling.second_blocks =
      scratch.state && layout.state_spares_second_pass ? 0 : layout.second_blocks;
  arguments.pieces = layout.pieces;
  if (reduction.placement.view) pack(*reduction.placement.view, arguments.view);
}

}  // namespace

Kernel load_kernel(const Problem& problem, const Config& config,
                   std::span<const std::uint8_t> image) {
  const std::vector<CUkernel> kernels = load_kernels(image, entry_points(problem, config));
  return {kernels.front(), kernels.size() > 1 ? kernels.back() : nullptr,
          has_traits(problem.op) ? traits_in(image) : kernel::OperatorTraits{}};
}

void launch(const Kernel& kernel, const Config& config, const Reduction& reduction,
            const Scratch& scratch, const Target& target) {
  const Geometry layout = geometry(config, reduction, target.gpu.model.sm_count);
  AllArguments arguments;  // not cleared, since a plain call passes little of it
  fill(arguments, layout, reduction, scratch);
  const unsigned second_blocks = arguments.tiling.second_blocks;
  append_map(arguments, reduction);
  const StrategyInfo& strategy = info(config.strategy);
  Grid grid{.blocks = layout.blocks + (strategy.has_collector ? 1 : 0),
            .block_size = static_cast<unsigned>(config.block_size),
            .start = allows_dependent_launch(target) ? Start::early : Start::in_turn};
  launch_kernel(kernel.first_pass, grid, &arguments, target.stream);
  if (second_blocks > 0) {
    grid.blocks = second_blocks;
    launch_kernel(kernel.second_pass, grid, &arguments, target.stream);
  }
}

}  // namespace redux::core
