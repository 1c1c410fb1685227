#include "runtime/src/launch/launch.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/src/cuda/context.hpp"
#include "runtime/src/cuda/module.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/problem/list.hpp"
#include "runtime/src/problem/map.hpp"

namespace redux::core {
namespace {

Start start_on(const Target& target) {
  constexpr int first_driver_to_capture_it = 12030;
  const bool may_be_early = target.gpu.model.arch >= 90 &&
                            (!target.is_captured || driver().version >= first_driver_to_capture_it);
  return may_be_early ? Start::early : Start::in_turn;
}

kernel::OperatorTraits traits_in(std::span<const std::uint8_t> image) {
  kernel::OperatorTraits traits{};
  const auto label =
      std::search(image.begin(), image.end(), std::begin(traits.label), std::end(traits.label));
  if (image.end() - label < std::ptrdiff_t{sizeof traits}) {
    fail(REDUX_ERROR_NO_KERNEL, "the cubin does not describe its operator");
  }
  std::memcpy(&traits, &*label, sizeof traits);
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

// The driver takes a copy of this many bytes into the stream, and so does not wait for the GPU.
constexpr std::size_t most_inline_bytes = 64 << 10;

void upload(void* to, std::span<const char> bytes, CUstream stream) {
  for (std::size_t done = 0; done < bytes.size(); done += most_inline_bytes) {
    REDUX_CU(MemcpyHtoDAsync, to_address(to) + done, &bytes[done],
             std::min(bytes.size() - done, most_inline_bytes), stream);
  }
}

// A graph has its scratch memory to itself, so its table is written once, and now.
void add_table(kernel::Tiling& tiling, const Reduction& reduction, void* memory,
               const Target& target) {
  const std::vector<char> table = reduction.placement.list->table(reduction.listed);
  if (target.is_captured) {
    const SideStream side;
    upload(memory, table, side.get());
    side.wait();
  } else {
    upload(memory, table, target.stream);
  }
  tiling.offsets = {memory, static_cast<kernel::u64*>(memory) + 1, sizeof(kernel::u64)};
}

// A workspace's slots are clear already. A graph's state has none.
kernel::u64* clear_notes(std::span<char> memory, kernel::State* state, const Target& target) {
  if (state && !target.is_captured && memory.size() <= sizeof state->slots) return state->slots;
  REDUX_CU(MemsetD8Async, to_address(memory.data()), 0, memory.size(), target.stream);
  return reinterpret_cast<kernel::u64*>(memory.data());
}

void add_keys(AllArguments& arguments, const KeyOutputs& outputs, kernel::u64* notes) {
  const kernel::Keys keys{outputs.unique, outputs.count, notes, info(outputs.count_dtype).encoding};
  std::memcpy(reinterpret_cast<char*>(&arguments) + sizeof(kernel::TiledArguments), &keys,
              sizeof keys);
}

// Fills in the start of the scratch memory. The partials follow it.
void add_preface(AllArguments& arguments, const Reduction& reduction, std::size_t bytes,
                 const Target& target) {
  char* const memory = static_cast<char*>(arguments.partials);
  arguments.partials = memory + bytes;
  if (reduction.placement.list) return add_table(arguments.tiling, reduction, memory, target);
  add_keys(arguments, reduction.placement.keys,
           clear_notes({memory, bytes}, arguments.state, target));
}

}  // namespace

Kernel load_kernel(const Problem& problem, const Config& config,
                   std::span<const std::uint8_t> image) {
  std::vector<CUkernel> kernels = load_kernels(image, entry_points(problem, config));
  kernels.resize(3);
  return {kernels[0], kernels[1], kernels[2],
          has_traits(problem.op) ? traits_in(image) : kernel::OperatorTraits{}};
}

void launch(const Kernel& kernel, const Config& config, const Reduction& reduction,
            const Scratch& scratch, const Target& target) {
  const Geometry layout = geometry(config, reduction, target.gpu.model.sm_count);
  AllArguments arguments;  // not cleared, since a plain call passes little of it
  fill(arguments, layout, reduction, scratch);
  const unsigned second_blocks = arguments.tiling.second_blocks;
  if (layout.preface_bytes > 0) add_preface(arguments, reduction, layout.preface_bytes, target);
  append_map(arguments, reduction);
  // Collectors rely on the order in which blocks start, which we have tested only on sm_90.
  arguments.is_collected = layout.may_collect && scratch.state && target.gpu.model.arch == 90;
  const unsigned collectors =
      arguments.is_collected ? second_blocks : unsigned{info(config.strategy).has_collector};
  const auto run = [&](CUkernel pass, unsigned blocks) {
    if (blocks > 0)
      launch_kernel(pass, {blocks, unsigned(config.block_size), start_on(target)}, &arguments,
                    target.stream);
  };
  run(kernel.cutter, layout.cutting_blocks);
  run(kernel.first_pass, layout.blocks + collectors);
  if (!arguments.is_collected) run(kernel.second_pass, second_blocks);
}

void launch_by_index(const Kernel& kernel, const Reduction& reduction, kernel::i64* offsets,
                     int* fault, const Target& target) {
  const Shape& shape = reduction.problem.shape;
  const auto blocks = unsigned(std::min<std::uint64_t>(
      divide_up(std::max(shape.length / 4, shape.outer + 1), kernel::index_block_size),
      kernel::max_blocks));
  const kernel::IndexArguments arguments{
      reduction.placement.offsets, shape.length, shape.outer, offsets, fault, blocks};
  REDUX_CU(MemsetD8Async, to_address(fault), 0, sizeof *fault, target.stream);
  launch_kernel(kernel.cutter, {blocks, kernel::index_block_size}, &arguments, target.stream);
}

}  // namespace redux::core
