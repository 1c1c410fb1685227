// The generated source of the kernels for lists, run on the host.
#include <deque>

#include "runtime/src/problem/list.hpp"
#include "tests/support/samples.hpp"
#include "tests/support/shaped_cases.hpp"
#include "tests/templates/emulated.hpp"
#include "tests/templates/hosted_outputs.hpp"

namespace redux::test {
namespace {

// Each array is a random view, or else dense, and is allocated to its very length.
class RandomLists {
 public:
  RandomLists(const core::Problem& family, Dice& dice)
      : family_(family), operands_(core::info(family.op).operands), dice_(dice) {
    const std::uint64_t count = dice.count_up_to(40);
    while (starts_.size() <= count) add_item(dice.count_up_to(dice.one_in(4) ? 8000 : 200));
  }

  core::Reduction reduction() const {
    const std::array<core::Arrays, 2> lists = {{{"a", arrays_[0]}, {"b", arrays_[1]}}};
    const auto [shape, placement] =
        place_list(family_.shape.layout, std::span(lists).first(operands_), order_for(family_));
    core::Reduction made{.problem = family_.at(shape), .placement = placement};
    for (std::size_t item = 0; item < shape.outer; ++item) {
      for (int k = 0; k < operands_; ++k) {
        const auto [extent, shift, dtype] = placement.list->place(item, k);
        made.listed.push_back(static_cast<const char*>(arrays_[k][item].data) +
                              shift * core::info(dtype).bytes);
      }
    }
    return made;
  }

  Expected expected(std::uint64_t output) const {
    const bool is_joined = family_.shape.layout == core::Layout::list;
    const std::uint64_t first = is_joined ? 0 : starts_[output];
    std::vector<tuner::Term> terms;
    for (std::uint64_t i = first; i < (is_joined ? starts_.back() : starts_[output + 1]); ++i) {
      terms.push_back({joined_[0][i], operands_ == 2 ? joined_[1][i] : 0, 1, i - first});
    }
    Expected right = reduce_terms(family_.at(0), terms, terms.size());
    right.words[0].tolerance = 0;
    return right;
  }

 private:
  core::Dtype any_dtype() {
    constexpr std::array narrow = {REDUX_DTYPE_F32, REDUX_DTYPE_F16, REDUX_DTYPE_BF16,
                                   REDUX_DTYPE_F8E4M3, REDUX_DTYPE_F8E5M2};
    const bool may_differ = core::info(family_.dtype).is_float() && starts_.size() > 1;
    return may_differ && dice_.one_in(3) ? narrow[dice_.below(narrow.size())] : family_.dtype;
  }

  void add_item(std::uint64_t most) {
    RandomView& view = views_.emplace_back(most, /*is_whole=*/true, dice_);
    if (dice_.one_in(2)) {
      view.sizes = {most - 1};
      view.axes = {0};
      for (Strided& array : view.operands) {
        const std::uint64_t skew = dice_.below(2) * dice_.below(5);
        array = {{1}, skew, skew + most - 1};
      }
    }
    for (int k = 0; k < operands_; ++k) {
      const Strided& array = view.operands[k];
      const core::DtypeInfo& type = core::info(any_dtype());
      std::vector<Number> numbers(array.extent);
      for (Number& number : numbers) {
        number = (Number(dice_.below(15)) - 7) / (family_.mode == REDUX_MODE_INVARIANT ? 7 : 1);
        number = tuner::decode(type.id, tuner::encode(type.id, number));
      }
      for (const std::int64_t place : view.along(array))
        joined_[k].push_back(numbers[array.origin + place]);
      const Bytes& memory = memory_.emplace_back(to_bytes(type.id, numbers));
      arrays_[k].push_back({memory.data() + array.origin * type.bytes, view.sizes.empty() ? 1U : 0U,
                            view.sizes.size(), view.sizes.data(), array.strides.data(), type.id});
    }
    starts_.push_back(joined_[0].size());
  }

  const core::Problem& family_;
  int operands_;
  Dice& dice_;
  std::deque<RandomView> views_;
  std::deque<Bytes> memory_;
  std::array<std::vector<redux_array>, 2> arrays_;
  std::array<std::vector<Number>, 2> joined_;
  std::vector<std::uint64_t> starts_{0};
};

class HostedLists : public testing::TestWithParam<Hosted> {};

TEST_P(HostedLists, GiveTheRightAnswersOnRandomInput) {
  const auto& [family, config] = GetParam();
  Emulator emulator;
  std::mt19937_64 random(family.op);
  Dice dice{random};
  for (int i = 0; i < 40; ++i) {
    const RandomLists given(family, dice);
    core::Reduction reduction = given.reduction();
    const core::Shape shape = reduction.problem.shape;
    HostedOutputs results(given.expected(0), shape.outputs());
    reduction.outputs = results.outputs();
    emulator.launch({family, with_random_launch(config, random)}, shape, reduction,
                    /*has_state=*/i % 2 == 0);
    for (std::uint64_t output = 0; output < shape.outputs(); ++output) {
      ASSERT_EQ(given.expected(output).fault_in(results.at(output)), std::nullopt)
          << "case " << i << ", " << shape_label(shape) << ", result " << output;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Joined, HostedLists,
                         testing::ValuesIn(ragged_kernels(core::Strategy::list)));
INSTANTIATE_TEST_SUITE_P(Each, HostedLists,
                         testing::ValuesIn(ragged_kernels(core::Strategy::each)));

}  // namespace
}  // namespace redux::test
