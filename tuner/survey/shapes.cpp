#include "tuner/survey/shapes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <random>

namespace redux::tuner {
namespace {

using std::uint64_t;

uint64_t power(double bits) { return uint64_t(std::round(std::exp2(bits))); }

// Real dimensions are often round numbers, and most often multiples of 8.
uint64_t rounded(uint64_t dimension, uint64_t chance) {
  const uint64_t unit = chance % 4 == 0 ? std::bit_floor(dimension) / 2 : chance % 4 == 1 ? 8 : 1;
  return dimension <= unit || unit == 0 ? dimension : dimension / unit * unit;
}

Shape shape_of(Layout layout, double bits, uint64_t length, Purpose purpose,
               std::mt19937_64& random) {
  const uint64_t runs = std::max<uint64_t>(power(bits) / length, 2);
  const uint64_t chance = random();
  if (layout == Layout::rows) return {layout, runs, rounded(length, chance)};
  if (layout == Layout::columns) {
    const uint64_t outer = random() % 4 == 0 ? power(std::log2(double(runs)) / 3) : 1;
    return {layout, outer, length, rounded(std::max<uint64_t>(runs / outer, 2), chance)};
  }
  using enum Lengths;
  const Lengths kind = std::array{uniform, uniform, uniform, equal, power_law}[chance % 5];
  return {layout, runs, runs * length, 1, purpose == Purpose::fitting ? kind : uniform};
}

}  // namespace

std::vector<Problem> usual_families() {
  std::vector<Problem> families;
  const auto add = [&](Layout layout, Op op, std::initializer_list<Dtype> types) {
    for (const Dtype dtype : types)
      families.push_back(resolve(
          {op, dtype, REDUX_DTYPE_AUTO, REDUX_MODE_REPEATABLE, REDUX_INPUT_COLD, {layout, 1, 0}}));
  };
  for (const Layout layout : {Layout::flat, Layout::rows, Layout::columns, Layout::segments}) {
    add(layout, REDUX_OP_SUM, {REDUX_DTYPE_F64, REDUX_DTYPE_F32, REDUX_DTYPE_BF16});
    add(layout, REDUX_OP_ARGMAX, {REDUX_DTYPE_F32, REDUX_DTYPE_BF16});
    add(layout, REDUX_OP_MEAN, {REDUX_DTYPE_F32});
  }
  add(Layout::flat, REDUX_OP_SUM, {REDUX_DTYPE_I32, REDUX_DTYPE_I16, REDUX_DTYPE_I8});
  add(Layout::flat, REDUX_OP_ARGMAX, {REDUX_DTYPE_F64, REDUX_DTYPE_I8});
  add(Layout::flat, REDUX_OP_MAX, {REDUX_DTYPE_I8});
  for (const Op op :
       {REDUX_OP_PROD, REDUX_OP_DOT, REDUX_OP_LOGSUMEXP, REDUX_OP_VAR, REDUX_OP_STATS})
    add(Layout::flat, op, {REDUX_DTYPE_F32});
  std::ranges::sort(families);
  return families;
}

std::vector<Problem> spread_of_shapes(const Problem& family, Purpose purpose, std::size_t count,
                                      const Device& device) {
  const Layout layout = family.shape.layout;
  const double sm_bits = std::round(std::log2(device.sm_count));
  const double least_bits = sm_bits + (layout == Layout::flat ? 1 : 5);
  const double most_bits = sm_bits +
                           (layout == Layout::flat ? 24 - std::log2(family.element_bytes()) : 20) +
                           (purpose == Purpose::imagining ? 3 : 0);
  std::mt19937_64 random{unsigned(purpose)};
  std::vector<Problem> problems;
  problems.reserve(count);
  // Steps by the powers of the plastic number fill a square evenly.
  for (std::size_t i = 0; i < count; ++i) {
    const auto place = [&](double step) {
      return std::fmod(double(i) * step + 0.31 * int(purpose), 1);
    };
    const bool is_corner = purpose == Purpose::fitting && layout != Layout::flat && i % 5 == 4;
    const double bits =
        std::lerp(is_corner ? most_bits - 1 : most_bits, is_corner ? most_bits - 6 : least_bits,
                  place(0.7548776662466927));
    const uint64_t length =
        power(std::lerp(1, is_corner ? 4 : bits - 1, place(0.5698402909980532)));
    problems.push_back(family.at(
        layout == Layout::flat ? power(bits) : shape_of(layout, bits, length, purpose, random)));
  }
  return problems;
}

}  // namespace redux::tuner
