#include "runtime/src/problem/placement.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <span>

namespace redux::core {
namespace {

std::span<const Loop> kept_loops(const Loops* view) {
  return view ? view->kept() : std::span<const Loop>{};
}

}  // namespace

void Extent::add(std::uint64_t size, std::int64_t stride) {
  first += std::int64_t(size - 1) * std::min<std::int64_t>(stride, 0);
  count += (size - 1) * std::abs(stride);
}

Extent Placement::operand_extent(const Shape& shape, int operand) const {
  if (shape.size() == 0) return {};
  Extent extent{operand_shifts[operand], 1};
  if (view) {
    for (const Loop& loop : view->all) {
      extent.add(loop.size.value, loop.strides[operand]);
    }
    return extent;
  }
  extent.add(shape.length, length_stride_in(shape));
  if (shape.is_ragged()) return extent;
  extent.add(shape.inner, 1);
  extent.add(shape.outer, outer_stride_in(shape));
  return extent;
}

Extent Placement::output_extent(const Shape& shape) const {
  if (shape.is_ragged()) return {0, shape.outputs()};
  Extent extent{output_shift, view ? 1 : shape.outputs()};
  for (const Loop& loop : kept_loops(view.get())) extent.add(loop.size.value, loop.place_stride);
  return extent;
}

bool Placement::may_have_element_in(const Shape& shape, std::uint64_t first,
                                    std::uint64_t end) const {
  const std::uint64_t row_pitch = length_stride_in(shape);
  const std::uint64_t slab_pitch = outer_stride_in(shape);
  const bool is_pitched = shape.layout == info(shape.layout).plain && !shape.is_ragged() &&
                          row_pitch >= shape.inner &&
                          slab_pitch >= (shape.length - 1) * row_pitch + shape.inner;
  if (!is_pitched) return true;
  const std::uint64_t slab = first - first % slab_pitch;
  const bool is_padding = (first - slab) % row_pitch >= shape.inner;
  const std::uint64_t row = (first - slab) / row_pitch + (is_padding ? 1 : 0);
  const std::uint64_t next = row >= shape.length ? slab + slab_pitch
                             : is_padding        ? slab + row * row_pitch
                                                 : first;
  return next < end;
}

std::uint64_t Placement::output_spacing() const {
  std::uint64_t spacing = 0;
  for (const Loop& loop : kept_loops(view.get())) spacing = std::gcd(spacing, loop.place_stride);
  return std::max<std::uint64_t>(spacing, 1);
}

}  // namespace redux::core
