#include "tuner/measure/gpu_session.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <string>

#include "runtime/src/cuda/module.hpp"
#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/embedded.hpp"
#include "runtime/src/problem/view.hpp"
#include "tuner/measure/resources.hpp"
#include "tuner/verify/cuts.hpp"

namespace redux::core {
std::span<const EmbeddedFile> embedded_helpers();
}

namespace redux::tuner {
namespace {

using std::uint64_t;

constexpr uint64_t margin = 1024;  // on each side of the input, for offsets and guards
constexpr uint64_t unit = 16;

void* allocate(uint64_t bytes) {
  CUdeviceptr address = 0;
  REDUX_CU(MemAlloc, &address, bytes);
  return to_pointer(address);
}

void require_room(uint64_t bytes, uint64_t room) {
  if (bytes <= room) return;
  fail(REDUX_ERROR_OUT_OF_MEMORY, "it needs {:.1f} GB of GPU memory, and {:.1f} GB is free",
       1e-9 * double(bytes), 1e-9 * double(room));
}

uint64_t evictor_bytes(const Gpu& gpu) { return 3 * gpu.model.l2_bytes; }

}  // namespace

std::string embedded_helper(std::string_view name) {
  constexpr std::string_view pragma = "#pragma once";
  std::string text = std::ranges::find_if(embedded_helpers(), [&](const EmbeddedFile& file) {
                       return std::string_view(file.path).ends_with(name);
                     })->text;
  return text.erase(text.find(pragma), pragma.size());
}

std::vector<std::uint8_t> compile_helpers(int arch) {
  return compile_cached("helpers", embedded_helper("helpers.cuh"), arch);
}

GpuSession::GpuSession(const Gpu& gpu)
    : scope_(gpu),
      helpers_(load_kernels(compile_helpers(gpu.model.arch),
                            std::to_array<std::string>({"redux_helper_empty", "redux_helper_fill",
                                                        "redux_helper_read", "redux_helper_gate",
                                                        "redux_helper_watch"}))),
      pattern_(allocate(Dataset::period * sizeof(uint64_t))),
      answer_(static_cast<Answer*>(allocate(sizeof(Answer)))),
      evictor_(allocate(evictor_bytes(gpu))),
      workspace_memory_(allocate(Workspace::bytes)) {
  void* pinned = nullptr;
  REDUX_CU(MemHostAlloc, &pinned, sizeof(Shared), CU_MEMHOSTALLOC_DEVICEMAP);
  shared_ = new (pinned) Shared{};
  REDUX_CU(EventCreate, &start_, CU_EVENT_DEFAULT);
  REDUX_CU(EventCreate, &stop_, CU_EVENT_DEFAULT);
  REDUX_CU(MemsetD8Async, to_address(evictor_), 1, evictor_bytes(gpu), stream_.get());
  workspace_.emplace(workspace_memory_, stream_.get());
}

uint64_t GpuSession::capacity() const {
  std::size_t free = 0;
  std::size_t total = 0;
  REDUX_CU(MemGetInfo, &free, &total);
  const uint64_t left_over = gpu().drives_display ? total / 8 : total / 256;
  return std::max(free + reserved_, left_over) - left_over;
}

void GpuSession::reserve(uint64_t bytes) {
  if (bytes <= reserved_) return;
  require_room(bytes, capacity());
  release(arena_);
  reserved_ = 0;
  arena_ = static_cast<char*>(allocate(bytes + 2 * margin));
  reserved_ = bytes;
}

char* GpuSession::input() const { return arena_ + margin; }

void GpuSession::use_pattern(const std::vector<uint64_t>& pattern, Dtype dtype) {
  poke(pattern_, pattern, dtype);
  pattern_bytes_ = Dataset::period * info(dtype).bytes;
}

void GpuSession::produce(uint64_t bytes, uint64_t skipped) {
  const uint64_t units = bytes / unit + 1;
  launch_helper(Helper::fill, {input() + skipped, pattern_, units, pattern_bytes_ / unit}, units);
}

void GpuSession::poke(const void* address, const std::vector<uint64_t>& elements, Dtype dtype) {
  const std::size_t width = info(dtype).bytes;
  std::vector<char> packed(elements.size() * width);
  for (std::size_t i = 0; i < elements.size(); ++i)
    std::memcpy(&packed[i * width], &elements[i], width);
  // From pageable memory, the copy is staged before the call returns.
  REDUX_CU(MemcpyHtoDAsync, to_address(address), packed.data(), packed.size(), stream_.get());
}

void GpuSession::lay_out(const Dataset& dataset) {
  const Recipe& recipe = dataset.recipe();
  const Dtype dtype = dataset.problem().dtype;
  const uint64_t width = info(dtype).bytes;
  reserve(dataset.extent() * width);
  use_pattern(dataset.pattern(), dtype);
  produce(dataset.extent() * width);
  const std::vector<uint64_t> guards(Dataset::guards, dataset.guard());
  for (const void* operand : operands(dataset)) {
    if (!operand) continue;
    const char* start = static_cast<const char*>(operand);
    poke(start - guards.size() * width, guards, dtype);
    poke(start + recipe.shape.size() * width, guards, dtype);
    if (recipe.marker) poke(start + *recipe.marker * width, {dataset.marker()}, dtype);
  }
}

Reduction::Operands GpuSession::operands(const Dataset& dataset) const {
  const Problem& problem = dataset.problem();
  const uint64_t width = info(problem.dtype).bytes;
  char* first = input() + dataset.recipe().offset * width;
  return {first, info(problem.op).operands == 2 ? first + dataset.second_start() * width : nullptr};
}

char* GpuSession::results(uint64_t bytes) {
  if (bytes > results_bytes_) {
    release(results_);
    results_bytes_ = 0;
    require_room(reserved_ + bytes, capacity());
    results_ = static_cast<char*>(allocate(bytes));
    results_bytes_ = bytes;
  }
  return results_;
}

char* GpuSession::cuts_of(const Shape& shape) {
  if (const auto kept = std::ranges::find(cuts_, shape, &std::pair<Shape, char*>::first);
      kept != cuts_.end()) {
    cuts_.splice(cuts_.begin(), cuts_, kept);
    return kept->second;
  }
  constexpr std::size_t most_kept = 16;
  if (cuts_.size() == most_kept) {
    release(cuts_.back().second);
    cuts_.pop_back();
  }
  const CutMemory cuts(shape);
  require_room(reserved_ + cuts.bytes(), capacity());
  char* memory = cuts_.emplace_front(shape, static_cast<char*>(allocate(cuts.bytes()))).second;
  cuts.fill([&](uint64_t skipped, std::span<const char> piece) {
    REDUX_CU(MemcpyHtoDAsync, to_address(memory + skipped), piece.data(), piece.size(),
             stream_.get());
  });
  return memory;
}

std::vector<Results> GpuSession::place(Reduction& reduction, int operands) {
  const Shape& shape = reduction.problem.shape;
  reduction.placement = dense_placement(shape, operands);
  cut_into_list(reduction);
  const CutMemory cuts(shape);
  if (cuts.bytes() == 0) return {};
  return cuts.point(reduction.placement, cuts_of(shape));
}

void GpuSession::copy_keys_for(std::vector<Reduction>& calls) {
  const Shape& shape = calls.front().problem.shape;
  if (!shape.has_keys() || calls.size() == 1) return;
  const uint64_t bytes = in_lines(shape.length * sizeof(Offsets::Key));
  const uint64_t units = calls.size() * bytes / unit;
  auto* copies = static_cast<char*>(scratch(calls.size() * bytes));
  launch_helper(Helper::fill, {copies, cuts_of(shape), units, bytes / unit}, units);
  for (Reduction& call : calls)
    call.placement.offsets.begins = std::exchange(copies, copies + bytes);
}

Scratch GpuSession::scratch_of(uint64_t bytes) {
  if (bytes <= kernel::partials_bytes) return bytes > 0 ? workspace_->scratch() : Scratch{};
  if (bytes > long_partials_bytes_) {
    release(long_partials_);
    long_partials_bytes_ = 0;
    long_partials_ = static_cast<char*>(allocate(bytes));
    long_partials_bytes_ = bytes;
  }
  return {long_partials_};
}

void* GpuSession::scratch(uint64_t bytes) {
  release(scratch_);
  require_room(reserved_ + bytes, capacity());
  if (bytes > 0) scratch_ = static_cast<char*>(allocate(bytes));
  return scratch_;
}

Candidate GpuSession::candidate(const Config& config, const Kernel& kernel) {
  const auto call = [=, this](bool has_state) -> std::function<void(const Reduction&)> {
    return [=, this](const Reduction& reduction) {
      const Scratch scratch =
          scratch_of(geometry(config, reduction, gpu().model.sm_count).scratch_bytes);
      launch(kernel, config, reduction, has_state ? scratch : Scratch{scratch.partials},
             {gpu(), stream_.get()});
    };
  };
  return {.launch = call(true),
          .launch_as_captured = info(config.strategy).may_collect ? call(false) : nullptr,
          .resources = resources_of(kernel.first_pass, gpu(), config.block_size),
          .sets_the_pace = info(config.strategy).keeps_order};
}

void GpuSession::clean_workspace() { workspace_.emplace(workspace_memory_, stream_.get()); }

Answer GpuSession::run(const std::function<void(void* answer, void* partials)>& work) {
  work(answer_, workspace_->scratch().partials);
  REDUX_CU(MemcpyDtoHAsync, &shared_->answer, core::to_address(answer_), sizeof(Answer),
           stream_.get());
  wait();
  return shared_->answer;
}

void GpuSession::release(char*& memory) {
  wait();
  if (memory) REDUX_CU(MemFree, to_address(std::exchange(memory, nullptr)));
}

void GpuSession::launch_empty_kernel() { launch_helper(Helper::empty, {}); }

// Reading, where writing would leave dirty lines for the timed kernel to pay for.
void GpuSession::evict_cache() { read(evictor_, evictor_bytes(gpu())); }

void GpuSession::read_input(uint64_t bytes) { read(input(), bytes); }

void GpuSession::read(const void* from, uint64_t bytes) {
  launch_helper(Helper::read, {answer_, from, bytes / unit, 0}, bytes / unit);
}

double GpuSession::time(const std::function<void()>& before, const std::function<void()>& timed) {
  // The gate opens by itself in the end, so neither a display nor an exception is held up for long.
  constexpr uint64_t longest_hold_ns = 50'000'000;
  const uint64_t gate = shared_->gates_opened + 1;
  launch_helper(Helper::gate, {nullptr, shared_, gate, longest_hold_ns});
  before();
  REDUX_CU(EventRecord, start_, stream_.get());
  timed();
  REDUX_CU(EventRecord, stop_, stream_.get());
  shared_->gates_opened = gate;
  wait();
  float milliseconds = 0;
  REDUX_CU(EventElapsedTime, &milliseconds, start_, stop_);
  return 1e3 * milliseconds;
}

bool GpuSession::is_disturbed() {
  // Processes take turns on a GPU in slices of about 2 ms.
  constexpr uint64_t watch_ns = 3'000'000;
  constexpr uint64_t telling_gap_ns = 500'000;
  launch_helper(Helper::watch, {&shared_->longest_gap_ns, nullptr, 0, watch_ns});
  wait();
  return shared_->longest_gap_ns > telling_gap_ns ||
         2 * shared_->clock_khz < static_cast<uint64_t>(gpu().clock_khz);
}

// With no units, one thread runs.
void GpuSession::launch_helper(Helper helper, const HelperArguments& arguments, uint64_t units) {
  const Grid grid{static_cast<unsigned>(units / helper_units_per_block + 1),
                  units == 0 ? 1 : helper_block_size};
  launch_kernel(helpers_.at(static_cast<std::size_t>(helper)), grid, &arguments, stream_.get());
}

}  // namespace redux::tuner
