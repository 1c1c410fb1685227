#include "runtime/src/launch/launch.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/src/cuda/module.hpp"
#include "runtime/src/jit/source.hpp"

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

// A flat kernel takes only the first part of them.
kernel::TiledArguments arguments_of(const Geometry& layout, const Buffers& buffers,
                                    const Scratch& scratch) {
  const kernel::Arguments common{
      .sweep = layout.sweep,
      .blocks = layout.blocks,
      .value_encoding = info(buffers.value_dtype).encoding,
      .second_encoding = info(buffers.second_dtype).encoding,
      .state = scratch.state,
      .partials = scratch.partials,
      .value = buffers.value,
      .second = buffers.second,
      .receipt = scratch.receipt,
      .second_input = buffers.second_input,
      .ddof = buffers.ddof,
  };
  kernel::TiledArguments arguments{common, layout.tiling};
  // Segments that may go by count are seldom cut, and their last block can join those that are.
  const bool ends_by_ticket = scratch.state && layout.tiling.segments_each > 0;
  arguments.tiling.second_blocks = ends_by_ticket ? 0 : layout.second_blocks;
  return arguments;
}

}  // namespace

Kernel load_kernel(const Problem& problem, const Config& config,
                   std::span<const std::uint8_t> image) {
  const std::vector<CUkernel> kernels = load_kernels(image, entry_points(problem, config));
  return {kernels.front(), kernels.size() > 1 ? kernels.back() : nullptr,
          info(problem.op).is_custom() ? traits_in(image) : kernel::OperatorTraits{}};
}

void launch(const Kernel& kernel, const Config& config, const Problem& problem,
            const Buffers& buffers, const Scratch& scratch, const Target& target) {
  const Geometry layout = geometry(config, problem, target.gpu.model.sm_count, buffers);
  const kernel::TiledArguments arguments = arguments_of(layout, buffers, scratch);
  const StrategyInfo& strategy = info(config.strategy);
  Grid grid{.blocks = layout.blocks + (strategy.has_collector ? 1 : 0),
            .block_size = static_cast<unsigned>(config.block_size),
            .start = allows_dependent_launch(target) ? Start::early : Start::in_turn};
  launch_kernel(kernel.first_pass, grid, &arguments, target.stream);
  if (arguments.tiling.second_blocks > 0) {
    grid.blocks = arguments.tiling.second_blocks;
    launch_kernel(kernel.second_pass, grid, &arguments, target.stream);
  }
}

}  // namespace redux::core
