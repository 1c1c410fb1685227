#include "tests/templates/emulated.hpp"

#include <gtest/gtest.h>

#include "runtime/src/model/geometry.hpp"
#include "tests/templates/instances.hpp"

namespace redux::test {
namespace {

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

}  // namespace

const std::vector<Emulated>& emulated_kernels() {
  static const auto all = [] {
    std::vector<Emulated> kernels = sums_and_extremes();
    std::ranges::copy(other_operators(), std::back_inserter(kernels));
    return kernels;
  }();
  return all;
}

tuner::Answer Emulator::run(const Emulated& kernel, const Case& given) {
  const Placed input(given.bytes, given.offset, given.problem.dtype);
  const Placed other(given.other_bytes, given.other_offset, given.problem.dtype);
  tuner::Answer answer = given.expected.poison();
  launch(kernel, given.problem.size(),
         {input.data(), answer.data(), given.expected.words.size() == 2 ? &answer[1] : nullptr,
          given.expected.value_dtype, given.expected.second_dtype(),
          given.other_bytes.empty() ? nullptr : other.data(), given.ddof});
  return answer;
}

std::uint64_t Emulator::value_of(const Emulated& kernel, const std::vector<Number>& numbers,
                                 core::Dtype dtype, unsigned offset) {
  const Placed input(to_bytes(kernel.problem.dtype, numbers), offset, kernel.problem.dtype);
  std::uint64_t bits = 0;
  launch(kernel, numbers.size(), {.input = input.data(), .value = &bits, .value_dtype = dtype});
  return bits;
}

void Emulator::launch(const Emulated& kernel, std::uint64_t size, const core::Buffers& buffers) {
  const core::Geometry layout = core::geometry(kernel.config, kernel.problem.at(size), 2,
                                               buffers.input, buffers.second_input);
  const Arguments arguments =
      core::arguments_of(layout, buffers, {workspace_->partials, workspace_.get(), ++calls_});

  fibers::Launch launch{layout.blocks + (core::info(kernel.config.strategy).has_collector ? 1 : 0),
                        unsigned(kernel.config.block_size), 1 + calls_ % 4, calls_};
  EXPECT_TRUE(fibers::run(launch, [&] { kernel.first_pass(arguments); })) << "the grid never ended";
  launch.blocks = 1;
  if (kernel.second_pass) {
    EXPECT_TRUE(fibers::run(launch, [&] { kernel.second_pass(arguments); }));
  }

  static const std::vector<char> clear(sizeof(State));
  const void* state = &workspace_->state;
  EXPECT_EQ(std::memcmp(state, clear.data(), clear.size()), 0) << "the state is left dirty";
  EXPECT_EQ(workspace_->receipt, calls_);
}

}  // namespace redux::test
