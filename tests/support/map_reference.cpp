#include "tests/support/map_reference.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "runtime/src/cuda/driver.hpp"
#include "tests/support/formula.hpp"

namespace redux::test {
namespace {

using core::Access;

Number load(const core::MapOperand& operand, std::uint64_t start, std::int64_t place) {
  const int width = core::info(operand.dtype).bytes;
  const std::uint64_t address = start + place * width;
  std::uint64_t bits = 0;
  std::memcpy(&bits, core::to_pointer(operand.is_bits ? address / 8 : address), width);
  return operand.is_bits ? bits >> address % 8 & 1 : tuner::decode(operand.dtype, bits);
}

Number operand_at(const MapRun& run, std::string_view name, std::size_t index,
                  std::optional<Number> entry) {
  if (name == core::index_name) return index;
  const auto& operands = run.map.operands;
  const std::size_t k =
      std::ranges::find(operands, name, &core::MapOperand::name) - operands.begin();
  const core::MapOperand& operand = operands.at(k);
  const kernel::Binding& binding = run.bindings[k];
  if (operand.access == Access::scalar) return tuner::decode(operand.dtype, binding.bits);
  if (!entry) return load(operand, binding.bits, operand.moves() ? run.places.at(k)[index] : 0);
  if (*entry >= 0 && *entry < binding.length)
    return load(operand, binding.bits, std::int64_t(*entry) * binding.stride);
  return core::info(operand.dtype).is_float() ? NAN : 0;
}

}  // namespace

bool MapRun::is_shown(std::size_t index) const {
  return std::ranges::none_of(map.operands, &core::MapOperand::is_mask) ||
         operand_at(*this, core::mask_name, index, {}) != 0;
}

Number MapRun::value(const core::MapResult& result, std::size_t expression,
                     std::size_t index) const {
  if (expression >= result.expressions.size()) return 0;
  const Number exact = evaluate(result.expressions[expression],
                                [&](std::string_view name, std::optional<Number> entry) {
                                  return operand_at(*this, name, index, entry);
                                });
  return tuner::decode(result.dtype, tuner::encode(result.dtype, exact));
}

Expected MapRun::expected(const core::MapResult& result, core::Mode mode, double ddof) const {
  std::vector<tuner::Term> terms;
  for (std::size_t i = 0; i < places[0].size(); ++i) {
    if (is_shown(i)) terms.push_back({value(result, 0, i), value(result, 1, i), 1, i});
  }
  core::Problem problem = as_played(result.problem(mode));
  if (terms.empty()) problem.dtype = map.range_of(result);
  return reduce_terms(problem, std::move(terms), places[0].size(), ddof);
}

Places places_in_pieces(const core::Map& map, std::span<const kernel::Binding> bindings,
                        std::uint64_t size, std::uint64_t piece) {
  Places places;
  for (int k = 0; k < map.moving_operands(); ++k) {
    for (std::uint64_t i = 0; i < size; ++i) {
      places.at(k).push_back(
          std::int64_t(i / piece * bindings[k].length + i % piece * bindings[k].stride));
    }
  }
  return places;
}

}  // namespace redux::test
