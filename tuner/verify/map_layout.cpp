#include "tuner/verify/map_layout.hpp"

#include <bit>

#include "runtime/src/library/map_operands.hpp"

namespace redux::tuner {
namespace {

using std::uint64_t;

constexpr uint64_t table_length = 1024;

}  // namespace

MapLayout::MapLayout(const Map& map, const Recipe& recipe) : map_(map), recipe_(recipe) {
  const Shape& shape = recipe.shape;
  const uint64_t piece = shape.is_across() ? 1 : shape.contiguous_length();
  sizes_ = {piece, shape.inner, shape.length / std::max<uint64_t>(piece, 1),
            shape.is_ragged() ? 1 : shape.outer};
  for (const MapOperand& operand : map.operands) {
    bytes_ += operands_.emplace_back(place(operand, operands_.size())).stretch.bytes;
  }
}

MapLayout::Dimension MapLayout::innermost() const {
  return recipe_.shape.is_across() ? across_inner : along_piece;
}

uint64_t MapLayout::piece() const { return std::max<uint64_t>(sizes_[along_piece], 1); }

bool MapLayout::varies(const MapOperand& operand, Dimension dimension) const {
  const bool is_reduced = dimension == along_piece || dimension == along_pieces;
  if (!operand.moves() || (operand.is_per_run && is_reduced)) return false;
  if (dimension == innermost()) return operand.access != Access::fixed;
  if (operand.is_per_run) return true;
  return operand.access == Access::fixed ? is_reduced : operand.access != Access::repeated;
}

// Every other operand is askew, unless the recipe is aligned.
MapLayout::Placed MapLayout::place(const MapOperand& operand, std::size_t k) const {
  Placed placed{.stretch = {bytes_}, .skipped = recipe_.offset * (1 + k % 2)};
  uint64_t elements = operand.access == Access::table    ? table_length
                      : operand.access == Access::spaced ? 2
                                                         : 1;
  for (const Dimension dimension : {along_piece, across_inner, along_pieces, across_outer}) {
    if (!varies(operand, dimension)) continue;
    placed.strides[dimension] = elements;
    elements *= std::max<uint64_t>(sizes_[dimension], 1);
  }
  if (operand.access == Access::scalar || operand.access == Access::counter) return placed;
  const uint64_t bits =
      (placed.skipped + elements) * (operand.is_bits ? 1 : 8 * info(operand.dtype).bytes);
  placed.stretch.bytes = divide_up(bits / 8 + 32, 256) * 256;
  return placed;
}

std::vector<uint64_t> MapLayout::pattern_of(std::size_t operand) const {
  const MapOperand& kind = map_.operands[operand];
  std::mt19937_64 random(recipe_.seed * map_.operands.size() + operand);
  std::vector<uint64_t> pattern(Dataset::period);
  for (uint64_t& bits : pattern) {
    bits = kind.is_bits                     ? random()
           : kind.dtype == REDUX_DTYPE_BOOL ? random() % 4
                                            : encode(kind.dtype, 1 + random() % 16);
  }
  return pattern;
}

kernel::Binding MapLayout::binding(const char* memory, std::size_t k, uint64_t start) const {
  const MapOperand& operand = map_.operands[k];
  const Placed& placed = operands_[k];
  if (operand.access == Access::scalar) return {encode(operand.dtype, 2 + k)};
  if (operand.access == Access::counter) return {counter_address};
  const uint64_t address = to_address(memory + placed.stretch.start);
  const uint64_t bits = operand.is_bits
                            ? 8 * address + placed.skipped + start
                            : address + (placed.skipped + start) * info(operand.dtype).bytes;
  if (operand.access == Access::table) return {bits, 1, table_length};
  return {bits, std::int64_t(placed.strides[innermost()])};
}

std::vector<kernel::Binding> MapLayout::bindings(const char* memory) const {
  std::vector<kernel::Binding> all(operands_.size());
  for (std::size_t k = 0; k < all.size(); ++k) all[k] = binding(memory, k, 0);
  return all;
}

std::vector<kernel::Binding> MapLayout::bindings_of_run(const char* memory, uint64_t output,
                                                        const Run& run) const {
  const Shape& shape = recipe_.shape;
  std::vector<kernel::Binding> all = bindings(memory);
  for (int k = 0; k < map_.moving_operands(); ++k) {
    const Counts& strides = operands_[k].strides;
    const uint64_t across =
        shape.is_ragged()
            ? run.start / shape.inner * strides[shape.is_across() ? along_pieces : along_piece]
            : output / shape.inner * strides[across_outer];
    const uint64_t start = across + output % shape.inner * strides[across_inner];
    all[k] = {binding(memory, k, start).bits, std::int64_t(strides[along_piece]),
              strides[along_pieces]};
  }
  return all;
}

Placement MapLayout::with_strides(Placement placement) const {
  if (!placement.view) return placement;
  constexpr std::array all = {along_piece, along_pieces, across_inner, across_outer};
  Loops loops = *placement.view;
  const auto dimensions =
      std::span(all).subspan(recipe_.shape.is_across() ? 1 : 0, loops.all.size());
  for (std::size_t i = 0; i < dimensions.size(); ++i) {
    for (int k = 0; k < loops.operands; ++k) {
      loops.all[i].strides[k] = std::int64_t(operands_[k].strides[dimensions[i]]);
    }
  }
  placement.view = std::make_shared<Loops>(std::move(loops));
  return placement;
}

}  // namespace redux::tuner
