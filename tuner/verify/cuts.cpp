#include "tuner/verify/cuts.hpp"

#include <cstring>

#include "runtime/src/problem/list.hpp"
#include "runtime/src/problem/map.hpp"

namespace redux::tuner {
namespace {

using std::uint64_t;

Expected exactly(Dtype dtype, Number number) { return {dtype, {{dtype, number}}}; }

Window numbered_keys(uint64_t first, uint64_t end) {
  Window window{first, {}};
  for (uint64_t run = first; run < end; ++run)
    window.answers.push_back(exactly(REDUX_DTYPE_I32, Offsets::Key(run)));
  return window;
}

}  // namespace

CutMemory::CutMemory(const Shape& shape)
    : shape_(shape),
      width_(shape.has_keys() ? sizeof(Offsets::Key) : Offsets::bytes_for(shape)),
      count_(shape.has_keys()      ? shape.length
             : shape.has_offsets() ? shape.outer + 1
                                   : 0) {}

uint64_t CutMemory::unique_start() const { return in_lines(count_ * width_); }
uint64_t CutMemory::count_start() const {
  return unique_start() + in_lines((shape_.outer + 1) * width_);
}
uint64_t CutMemory::bytes() const {
  return shape_.has_keys() ? count_start() + in_lines(1) : count_ * width_;
}

void CutMemory::fill(const std::function<void(uint64_t, std::span<const char>)>& write) const {
  if (count_ == 0) return;
  const Offsets offsets(shape_);
  uint64_t run = 0;
  uint64_t end = offsets[1];
  const auto key_at = [&](uint64_t index) {
    if (index == end) end = offsets[++run + 1];
    return run;
  };
  std::vector<char> piece;
  for (uint64_t first = 0; first < count_; first += piece.size() / width_) {
    piece.resize(std::min<uint64_t>(count_ - first, 1 << 18) * width_);
    for (uint64_t i = 0; i < piece.size() / width_; ++i) {
      const uint64_t number = shape_.has_keys() ? key_at(first + i) : offsets[first + i];
      std::memcpy(&piece[i * width_], &number, width_);
    }
    write(first * width_, piece);
  }
}

std::vector<Results> CutMemory::point(Placement& placement, char* memory) const {
  placement.offsets = {memory, memory + width_, kernel::u8(width_), /*is_signed=*/true};
  if (!shape_.has_keys()) return {};
  placement.keys = {memory + unique_start(), memory + count_start()};
  const uint64_t runs = shape_.outer;
  std::vector<Window> windows = {numbered_keys(runs - std::min<uint64_t>(runs, 128), runs)};
  if (runs > 256) windows.insert(windows.begin(), numbered_keys(0, 128));
  return {{memory + unique_start(), {.shape = shape_}, windows},
          {memory + count_start(), {}, {{0, {exactly(REDUX_DTYPE_I64, runs)}}}}};
}

void cut_into_list(Reduction& reduction) {
  const Problem& problem = reduction.problem;
  if (!problem.shape.is_list()) return;
  const auto* map = info(problem.op).map;
  const int operands = map ? map->moving_operands() : info(problem.op).operands;
  const uint64_t count = problem.shape.outer;
  const Offsets offsets(problem.shape);

  std::vector<redux_array> arrays(operands * count);
  std::vector<Arrays> lists;
  reduction.listed.resize(arrays.size());
  for (int k = 0; k < operands; ++k) {
    const DtypeInfo& type = info(map ? map->operands[k].dtype : problem.dtype);
    const uint64_t start = map ? reduction.bindings[k].bits : to_address(reduction.operands.at(k));
    for (uint64_t item = 0; item < count; ++item) {
      arrays[k * count + item] = {.size = offsets[item + 1] - offsets[item], .dtype = type.id};
      reduction.listed[item * operands + k] = to_pointer(start + offsets[item] * type.bytes);
    }
    lists.push_back({"the list", std::span(arrays).subspan(k * count, count)});
  }
  reduction.placement = place_list(problem.shape.layout, lists, Order::any).placement;
}

}  // namespace redux::tuner
