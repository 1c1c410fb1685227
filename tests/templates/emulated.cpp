#include "tests/templates/emulated.hpp"

#include <gmock/gmock.h>
#include <malloc.h>

#include <cstring>
#include <map>

#include "runtime/src/cuda/module.hpp"
#include "runtime/src/jit/source.hpp"
#include "tests/fake_cuda/backstage.hpp"
#include "tests/templates/fibers.hpp"

namespace redux::test {
namespace {

using testing::AnyOf;
using testing::ElementsAre;

// AddressSanitizer guards the end. Before the start is a value that no case survives.
class Placed {
 public:
  Placed(const std::vector<std::uint8_t>& bytes, unsigned offset, core::Dtype dtype)
      : skipped_(std::size_t{offset} * core::info(dtype).bytes),
        memory_(skipped_ + bytes.size(), dtype == REDUX_DTYPE_BOOL ? 1 : 0x7b) {
    std::ranges::copy(bytes, memory_.data() + skipped_);
  }

  const void* data() const { return memory_.data() + skipped_; }

 private:
  std::size_t skipped_;
  std::vector<std::uint8_t> memory_;
};

std::map<std::string, EntryPoint>& entry_points() {
  static std::map<std::string, EntryPoint> all;
  return all;
}

// Of the call that is being launched.
std::vector<fibers::Ending> endings;
bool is_reversed = false;

void run_as_fibers(const char* name, const CUlaunchConfig& grid, void** parameters) {
  static unsigned launches = 0;
  ++launches;
  const EntryPoint run = entry_points().at(name);
  endings.push_back(
      fibers::run({grid.gridDimX, grid.blockDimX, 1 + launches % 4, launches, is_reversed},
                  [&] { run(parameters[0]); }));
}

// The scripted driver loads anything that starts as a cubin does.
core::Kernel load(const Hosted& kernel) {
  std::vector<CUkernel> passes =
      core::load_kernels(std::to_array<std::uint8_t>({0x7f, 'E', 'L', 'F'}),
                         core::entry_points(kernel.problem, kernel.config));
  passes.resize(3);
  return {passes[0], passes[1], passes[2]};
}

}  // namespace

bool add_entry_point(const std::string& name, EntryPoint run) {
  return entry_points().emplace(name, run).second;
}

Emulator::Emulator() {
  gpu_.model.sm_count = 2;
  is_reversed = false;
  run_kernels_with(run_as_fibers);
}

void Emulator::start_blocks_from_the_last() { is_reversed = true; }

void Emulator::cut_by_index(const Hosted& kernel, const core::Reduction& reduction,
                            kernel::i64* offsets, int* fault) {
  core::launch_by_index(load(kernel), reduction, offsets, fault, {gpu_, nullptr});
}

tuner::Answer Emulator::run(const Hosted& kernel, const Case& given) {
  const Placed input(given.bytes, given.offset, given.problem.dtype);
  const Placed other(given.other_bytes, given.other_offset, given.problem.dtype);
  tuner::Answer answer = given.expected.poison();
  launch(kernel, given.problem.shape,
         {.operands = {input.data(), given.other_bytes.empty() ? nullptr : other.data()},
          .outputs = {{{answer.data(), given.expected.value_dtype},
                       {given.expected.words.size() == 2 ? &answer[1] : nullptr,
                        given.expected.second_dtype()}}},
          .ddof = given.ddof});
  return answer;
}

std::uint64_t Emulator::value_of(const Hosted& kernel, const std::vector<Number>& numbers,
                                 core::Dtype dtype, unsigned offset) {
  const Placed input(to_bytes(kernel.problem.dtype, numbers), offset, kernel.problem.dtype);
  std::uint64_t bits = 0;
  launch(kernel, numbers.size(), {.operands = {input.data()}, .outputs = {{{&bits, dtype}}}});
  return bits;
}

bool Emulator::launch(const Hosted& kernel, const core::Shape& shape, core::Reduction reduction,
                      bool has_state) {
  reduction.problem = kernel.problem.at(shape);
  // Of their very length, for AddressSanitizer.
  const std::size_t bytes =
      core::geometry(kernel.config, reduction, gpu_.model.sm_count).scratch_bytes;
  const std::unique_ptr<void, void (*)(void*)> partials(memalign(64, bytes), std::free);
  std::memset(partials.get(), 0x7b, bytes);
  kernel::u64 receipt = 0;
  core::Scratch scratch{partials.get()};
  if (has_state && bytes > 0) scratch = {partials.get(), state_.get(), {&receipt, ++calls_}};

  endings.clear();
  core::launch(load(kernel), kernel.config, reduction, scratch, {gpu_, nullptr});
  using enum fibers::Ending;
  if (core::geometry(kernel.config, reduction, gpu_.model.sm_count).cutting_blocks > 0) {
    EXPECT_EQ(endings.front(), in_turn);
    endings.erase(endings.begin());
  }
  EXPECT_THAT(endings, AnyOf(ElementsAre(in_turn), ElementsAre(triggered, in_turn)))
      << "a grid never ended, or only a first pass may let the next kernel start, and must";

  static const std::vector<char> clear(sizeof(kernel::State));
  const void* state = state_.get();
  EXPECT_EQ(std::memcmp(state, clear.data(), clear.size()), 0) << "the state is left dirty";
  EXPECT_EQ(receipt, scratch.receipt.number);
  return bytes > 0;
}

}  // namespace redux::test
