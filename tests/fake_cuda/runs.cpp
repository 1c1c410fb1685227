#include "tests/fake_cuda/runs.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/src/cuda/driver.hpp"

namespace redux::test::fake {
namespace {

using std::int64_t;
using std::uint64_t;

uint64_t bits_at(const void* array, int64_t place, int width) {
  uint64_t bits = 0;
  std::memcpy(&bits, static_cast<const char*>(array) + place * width, width);
  return bits;
}

uint64_t number_in(const kernel::Offsets& offsets, const void* array, uint64_t i) {
  return bits_at(array, int64_t(i) * offsets.step, offsets.bytes);
}

// As its start and its end.
std::pair<uint64_t, uint64_t> segment_of(const kernel::Tiling& tiling, uint64_t segment) {
  const kernel::Offsets& offsets = tiling.offsets;
  return {number_in(offsets, offsets.begins, segment), number_in(offsets, offsets.ends, segment)};
}

std::vector<core::Loop> loops_at(const void* packed, std::size_t count, int operands) {
  const std::size_t bytes = core::Loops{operands}.loop_bytes();
  std::vector<core::Loop> loops(count);
  for (std::size_t i = 0; i < count; ++i)
    std::memcpy(&loops[i], static_cast<const char*>(packed) + i * bytes, bytes);
  return loops;
}

// Gives the sums of the steps, as the strides of a loop.
core::Loop walk(std::span<const core::Loop> loops, uint64_t count) {
  core::Loop sums{};
  for (const core::Loop& loop : loops) {
    const auto step = int64_t(std::exchange(count, count / loop.size.value) % loop.size.value);
    sums.place_stride += step * loop.place_stride;
    for (int k = 0; k < kernel::max_operands; ++k) sums.strides[k] += step * loop.strides[k];
  }
  return sums;
}

Run run_of_matrix(const kernel::Tiling& tiling, bool is_ragged, uint64_t output) {
  const uint64_t start =
      is_ragged ? 0 : output / tiling.inner * tiling.outer_stride + output % tiling.inner;
  const auto [first, end] =
      is_ragged ? segment_of(tiling, output) : std::pair<uint64_t, uint64_t>(0, tiling.length);
  std::vector<int64_t> elements;
  for (uint64_t i = first; i < end; ++i)
    elements.push_back(int64_t(start + i * tiling.length_stride));
  return {{elements, elements}, int64_t(output)};
}

Run run_of_view(const kernel::View& view, int operands, std::pair<uint64_t, uint64_t> turns,
                uint64_t output) {
  const core::Loops loops{operands, view.reduced, view.first_index,
                          loops_at(view.loops, view.reduced + view.kept, operands)};
  const auto [first, end] = turns;
  const bool has_indices = std::ranges::any_of(loops.reduced(), &core::Loop::place_stride);
  const core::Loop start = walk(loops.kept(), output);
  Run run{{}, start.place_stride};
  for (int k = 0; k < operands; ++k) run.elements.at(k).resize(std::max(end, first) - first);
  for (uint64_t i = first; i < end; ++i) {
    const core::Loop at = walk(loops.reduced(), i);
    for (int k = 0; k < operands; ++k) {
      run.elements.at(k).at((has_indices ? view.first_index + at.place_stride : i) - first) =
          start.strides[k] + at.strides[k];
    }
  }
  return run;
}

}  // namespace

Runs::Runs(const core::Problem& family, const kernel::TiledArguments& arguments)
    : family_(family),
      arguments_(arguments),
      map_(core::info(family.op).map),
      operands_(map_ ? map_->moving_operands() : core::info(family.op).operands),
      tiling_(arguments.tiling),
      count_(tiling_.outputs * (family.shape.is_ragged() ? tiling_.inner : 1)) {
  if (map_) {
    const auto given =
        bindings_in(&arguments, core::info(family.shape.layout).arguments_bytes, *map_);
    bindings_.assign(given.begin(), given.end());
    if (family.shape.is_ragged()) tiling_.length_stride = 1;
  }
  if (family.shape.has_keys()) cut_by_key(static_cast<const kernel::KeyArguments&>(arguments).keys);
  if (family.shape.is_list()) join_list();
}

Run Runs::operator[](uint64_t output) const {
  const bool is_ragged = family_.shape.is_ragged();
  if (!core::info(family_.shape.layout).has_loops())
    return run_of_matrix(tiling_, is_ragged, output);
  const kernel::View& view = static_cast<const kernel::ViewArguments&>(arguments_).view;
  if (!is_ragged) return run_of_view(view, operands_, {0, tiling_.length}, output);
  const uint64_t segment = output / tiling_.inner;
  Run run = run_of_view(view, operands_, segment_of(tiling_, segment), output % tiling_.inner);
  run.place += int64_t(segment * tiling_.inner);
  return run;
}

void Runs::use_own_offsets() {
  tiling_.offsets = {offsets_.data(), offsets_.data() + 1, sizeof(uint64_t)};
}

void Runs::cut_by_key(const kernel::Keys& keys) {
  const kernel::Offsets& given = arguments_.tiling.offsets;
  uint64_t runs = 0;
  for (uint64_t end = 1; end <= tiling_.length; ++end) {
    const uint64_t key = number_in(given, given.begins, end - 1);
    if (end < tiling_.length && key == number_in(given, given.begins, end)) continue;
    if (keys.unique && runs < count_)
      std::memcpy(static_cast<char*>(keys.unique) + runs * given.bytes, &key, given.bytes);
    offsets_.push_back(end);
    ++runs;
  }
  std::memcpy(keys.count, &runs, keys.count_encoding == kernel::Encoding::int32 ? 4 : 8);
  count_ = std::min(count_, runs);
  use_own_offsets();
}

void Runs::join_list() {
  using Item = kernel::ListItem<kernel::max_operands>;
  constexpr std::array stored = {REDUX_DTYPE_AUTO, REDUX_DTYPE_F32,    REDUX_DTYPE_F16,
                                 REDUX_DTYPE_BF16, REDUX_DTYPE_F8E4M3, REDUX_DTYPE_F8E5M2};
  count_ = tiling_.arrays;
  const auto* starts = static_cast<const uint64_t*>(tiling_.offsets.begins);
  const auto* items = reinterpret_cast<const char*>(starts + count_ + 1);
  const std::size_t item_bytes = offsetof(Item, addresses) + operands_ * sizeof(void*);
  for (int k = 0; k < operands_; ++k) {
    const core::DtypeInfo& type = core::info(map_ ? map_->operands[k].dtype : family_.dtype);
    std::vector<char>& all = joined_.emplace_back(tiling_.length * type.bytes);
    for (uint64_t number = 0; number < count_; ++number) {
      Item item{};
      std::memcpy(&item, items + number * item_bytes, item_bytes);
      const auto loops = loops_at(
          items + count_ * item_bytes + item.first_loop * core::Loops{operands_}.loop_bytes(),
          item.depth, operands_);
      const core::DtypeInfo& own = item.stored[k] == kernel::Stored::as_operand
                                       ? type
                                       : core::info(stored.at(int(item.stored[k])));
      for (uint64_t i = 0; i < starts[number + 1] - starts[number]; ++i) {
        uint64_t bits = bits_at(
            item.addresses[k], item.depth == 0 ? int64_t(i) : walk(loops, i).strides[k], own.bytes);
        if (&own != &type) bits = tuner::encode(type.id, tuner::decode(own.id, bits));
        std::memcpy(&all[(starts[number] + i) * type.bytes], &bits, type.bytes);
      }
    }
    if (map_) bindings_[k].bits = core::to_address(all.data());
    if (!map_) tiling_.operands[k] = all.data();
  }
  if (family_.shape.layout == core::Layout::each) return;
  offsets_.push_back(tiling_.length);
  count_ = 1;
  use_own_offsets();
}

void cut_by_index(const kernel::IndexArguments& arguments) {
  uint64_t segment = 0;
  for (uint64_t row = 0; row < arguments.rows; ++row) {
    const uint64_t number = number_in(arguments.index, arguments.index.begins, row);
    if (number >= arguments.segments || number + 1 < segment) {
      *arguments.fault = 1;
      arguments.offsets[arguments.segments + 1] = int64_t(row);
      break;
    }
    while (segment <= number) arguments.offsets[segment++] = int64_t(row);
  }
  while (segment <= arguments.segments) arguments.offsets[segment++] = int64_t(arguments.rows);
}

}  // namespace redux::test::fake
