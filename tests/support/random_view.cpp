#include "tests/support/random_view.hpp"

#include <numeric>

namespace redux::test {
namespace {

using std::int64_t;
using std::uint64_t;

Strided random_strides(const std::vector<uint64_t>& sizes, bool may_repeat, Dice& dice) {
  std::vector<std::size_t> order(sizes.size());
  std::iota(order.rbegin(), order.rend(), 0);
  if (dice.one_in(3)) std::ranges::shuffle(order, dice.random);
  Strided made{std::vector<int64_t>(sizes.size()), 0, 1};
  uint64_t step = dice.one_in(8) ? 2 : 1;
  for (const std::size_t axis : order) {
    if (may_repeat && dice.one_in(12)) continue;
    const uint64_t reach = (std::max<uint64_t>(sizes[axis], 1) - 1) * step;
    const bool is_reversed = dice.one_in(6);
    made.strides[axis] = is_reversed ? -int64_t(step) : int64_t(step);
    made.origin += is_reversed ? reach : 0;
    made.extent += reach;
    step += reach + (dice.one_in(3) ? dice.padding() : 0);
  }
  return made;
}

std::vector<int64_t> offsets_of(const std::vector<uint64_t>& sizes,
                                const std::vector<int64_t>& strides) {
  std::vector<int64_t> offsets = {0};
  for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
    for (const int64_t start : std::exchange(offsets, {})) {
      for (int64_t i = 0; i < int64_t(sizes[axis]); ++i)
        offsets.push_back(start + i * strides[axis]);
    }
  }
  return offsets;
}

}  // namespace

template <class Number>
std::vector<Number> RandomView::picked(const std::vector<Number>& all, bool of_reduced) const {
  std::vector<Number> some;
  for (int axis = 0; axis < std::ssize(all); ++axis) {
    const bool is_reduced =
        std::ranges::count(axes, axis) + std::ranges::count(axes, axis - std::ssize(all)) > 0;
    if (is_reduced == of_reduced) some.push_back(all[axis]);
  }
  return some;
}

RandomView::RandomView(uint64_t most, bool is_whole, Dice& dice) : sizes(1 + dice.below(5)) {
  for (uint64_t& size : sizes) {
    size = &size == &sizes.back() && dice.one_in(2) ? most : dice.count_up_to(most);
    most /= size;
  }
  std::ranges::shuffle(sizes, dice.random);
  for (int axis = 0; axis < std::ssize(sizes); ++axis) {
    if (!is_whole && dice.one_in(2)) continue;
    axes.push_back(dice.one_in(4) ? axis - int(sizes.size()) : axis);
    if (dice.one_in(40)) sizes[axis] = 0;
  }
  std::ranges::shuffle(axes, dice.random);
  operands.fill(random_strides(sizes, /*may_repeat=*/true, dice));
  if (dice.one_in(2)) operands[1] = random_strides(sizes, /*may_repeat=*/true, dice);
  output = random_strides(picked(sizes, false), /*may_repeat=*/false, dice);
}

core::View RandomView::view(int operand_count) const {
  return {sizes,
          axes,
          {operands[0].strides.data(), operands[operand_count - 1].strides.data()},
          output.strides.data(),
          operand_count};
}

std::vector<int64_t> RandomView::along(const Strided& operand) const {
  return offsets_of(picked(sizes, true), picked(operand.strides, true));
}

std::vector<int64_t> RandomView::across(const Strided& operand) const {
  return offsets_of(picked(sizes, false), picked(operand.strides, false));
}

std::vector<int64_t> RandomView::results() const {
  return offsets_of(picked(sizes, false), output.strides);
}

}  // namespace redux::test
