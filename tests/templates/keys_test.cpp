// The generated source of the kernels for keys and for an index, run on the host.
#include <gmock/gmock.h>

#include <numeric>

#include "tests/support/samples.hpp"
#include "tests/support/shaped_cases.hpp"
#include "tests/templates/emulated.hpp"
#include "tests/templates/hosted_outputs.hpp"

namespace redux::test {
namespace {

// Keys that differ only in their highest byte, with their values.
struct KeyedValues {
  KeyedValues(const core::Problem& family, std::uint64_t most, Dice& dice)
      : width(1 << dice.below(4)),
        step(dice.one_in(5) ? 2 : 1),
        skew(dice.below(2) * dice.below(4)) {
    const std::uint64_t size =
        dice.one_in(4) ? dice.count_up_to(most) - 1 : most - dice.below(most / 2);
    const std::uint64_t longest = dice.count_up_to(2 * most);
    keys.resize((skew + size * step) * width);
    const Number denominator = family.mode == REDUX_MODE_INVARIANT ? 7 : 1;
    std::vector<Number> numbers(skew);
    for (std::uint8_t key = 1; starts.back() < size; key = key % 3 + 1) {
      starts.push_back(std::min(starts.back() + dice.count_up_to(longest), size));
      unique.resize(unique.size() + width);
      unique.back() = key;
      while (numbers.size() < skew + starts.back()) {
        keys[(skew + (numbers.size() - skew) * step + 1) * width - 1] = key;
        numbers.push_back((Number(dice.below(9)) - 4) / denominator);
      }
    }
    values = to_bytes(family.dtype, numbers);
  }

  std::uint64_t runs() const { return starts.size() - 1; }

  unsigned width;
  std::int64_t step;
  std::uint64_t skew;
  std::vector<std::uint64_t> starts{0};
  Bytes keys;
  Bytes unique;
  Bytes values;
};

class HostedKeys : public testing::TestWithParam<Hosted> {
 protected:
  void expect_right(const KeyedValues& given, std::uint64_t room) {
    const core::Problem& family = GetParam().problem;
    const std::size_t width = core::info(family.dtype).bytes;
    const std::uint8_t* values = given.values.data() + given.skew * width;
    HostedOutputs results(reduce_on_host(family.at(0), values), room);
    Bytes unique(room * given.width);
    std::int64_t count = -1;
    core::Reduction reduction{.operands = {values}, .outputs = results.outputs()};
    reduction.placement.offsets = {given.keys.data() + given.skew * given.width, nullptr,
                                   kernel::u8(given.width), false, given.step};
    reduction.placement.keys = {unique.data(), &count};
    emulator.launch(GetParam(), {core::Layout::keys, room, given.starts.back()}, reduction);

    ASSERT_EQ(count, given.runs());
    Bytes right = given.unique;
    right.resize(unique.size());
    ASSERT_EQ(unique, right);
    for (std::uint64_t run = 0; run < std::min(room, given.runs()); ++run) {
      const std::uint64_t start = given.starts[run];
      Expected expected =
          reduce_on_host(family.at(given.starts[run + 1] - start), values + start * width);
      if (family.op == REDUX_OP_SUM) expected.words[0].tolerance = 0;
      ASSERT_EQ(expected.fault_in(results.at(run)), std::nullopt)
          << "run " << run << " at " << start;
    }
  }

  Emulator emulator;
  std::mt19937_64 random{GetParam().problem.op + 1U};
  Dice dice{random};
};

TEST_P(HostedKeys, GiveTheRightAnswersOnRandomInput) {
  for (int i = 0; i < 40; ++i) {
    const KeyedValues given(GetParam().problem, 2500, dice);
    const std::uint64_t room =
        dice.one_in(4) ? dice.below(given.runs()) : given.runs() + dice.below(2);
    ASSERT_NO_FATAL_FAILURE(expect_right(given, room)) << "case " << i;
  }
}

// With the smallest tile, there are more blocks than one has threads, so it looks back twice.
TEST_P(HostedKeys, NeedNoBlockToStartBeforeAnother) {
  Emulator::start_blocks_from_the_last();
  KeyedValues given(GetParam().problem, 12'000, dice);
  while (given.starts.back() < 9000 || given.runs() < 20)
    given = {GetParam().problem, 12'000, dice};
  expect_right(given, given.runs());
}

INSTANTIATE_TEST_SUITE_P(Emulated, HostedKeys,
                         testing::ValuesIn(ragged_kernels(core::Strategy::keys)));

class HostedIndex : public testing::Test {
 protected:
  // The offsets, and then the row that is at fault.
  template <class Integer>
  std::vector<kernel::i64> cut(const std::vector<Integer>& index, std::uint64_t count,
                               std::int64_t step = 1) {
    const std::vector<Hosted> kernels = tiled_kernels();
    const auto has_offsets = [](const Hosted& kernel) {
      return kernel.problem.shape.has_offsets();
    };
    core::Reduction reduction{
        .problem = {.shape = {core::Layout::segments, count, index.size() / step}}};
    reduction.placement.offsets = {index.data(), nullptr, sizeof(Integer),
                                   std::is_signed_v<Integer>, step};
    std::vector<kernel::i64> offsets(count + 2, -1);
    int fault = 7;
    emulator_.cut_by_index(*std::ranges::find_if(kernels, has_offsets), reduction, offsets.data(),
                           &fault);
    EXPECT_EQ(fault, offsets.back() >= 0 ? 1 : 0);
    return offsets;
  }

 private:
  Emulator emulator_;
};

TEST_F(HostedIndex, BecomesOffsets) {
  using testing::ElementsAre;
  EXPECT_THAT(cut<int>({1, 1, 3, 4, 4}, 6), ElementsAre(0, 0, 2, 2, 3, 5, 5, -1));
  EXPECT_THAT(cut<std::uint64_t>({0, 9, 1, 9}, 2, /*step=*/2), ElementsAre(0, 1, 2, -1));
  EXPECT_THAT(cut<int>({}, 1), ElementsAre(0, 0, -1));
}

TEST_F(HostedIndex, ThatIsBadIsFoundAndStaysInBounds) {
  std::vector<std::int64_t> rising(3000);
  std::iota(rising.begin(), rising.end(), 0);
  for (const auto& [row, number] :
       {std::pair<int, std::int64_t>(0, -1), {1024, 5}, {2999, 3000}, {256, (1LL << 32) + 256}}) {
    std::vector<std::int64_t> index = rising;
    index[row] = number;
    const std::vector<kernel::i64> offsets = cut(index, 3000);
    EXPECT_EQ(offsets.back(), row);
    EXPECT_THAT(offsets, testing::Each(testing::AllOf(testing::Ge(0), testing::Le(3000))));
  }
  EXPECT_EQ(cut<int>({0, -1}, 2).back(), 1);
}

}  // namespace
}  // namespace redux::test
