#include "runtime/src/library/map_operands.hpp"

#include <bit>
#include <cstring>

namespace redux::core {
namespace {

// As an f64, or as an integer of 64 bits.
kernel::u64 scalar_bits(const redux_operand& given) {
  if (!given.data) refuse("the scalar {} is null; point at its value", given.name);
  const DtypeInfo& type = info(given.dtype);
  kernel::u64 bits = 0;
  std::memcpy(&bits, given.data, type.bytes);
  if (type.id == REDUX_DTYPE_BOOL) return bits != 0 ? 1 : 0;
  if (type.id == REDUX_DTYPE_F32)
    return std::bit_cast<kernel::u64>(double(std::bit_cast<float>(kernel::u32(bits))));
  const int spare = 64 - 8 * type.bytes;
  return type.kind == Kind::signed_integer ? kernel::i64(bits << spare) >> spare : bits;
}

// The bytes that hold these bits.
Extent bytes_of(const Extent& bits, std::uint64_t first_bit) {
  if (first_bit > max_size) refuse("the mask's first bit, {}, is beyond any GPU", first_bit);
  if (bits.count == 0) return {};
  const std::int64_t first = bits.first + std::int64_t(first_bit);
  const std::int64_t last = first + std::int64_t(bits.count) - 1;
  return {first >> 3, std::uint64_t((last >> 3) - (first >> 3) + 1)};
}

}  // namespace

MapOperands::MapOperands(const redux_map& given, const Map& map, const BoundMap& bound,
                         const Target& target) {
  const std::size_t count = map.operands.size();
  bindings_.reserve(count);
  names_.reserve(count);  // so that they stay where the regions point
  regions_.reserve(count);
  for (std::size_t k = 0; k < count; ++k) {
    const MapOperand& operand = map.operands[k];
    const BoundOperand& place = bound.operands[k];
    const kernel::u64 bits = operand.access == Access::counter ? counter_address
                             : operand.access == Access::scalar
                                 ? scalar_bits(given.operands[place.given])
                                 : address_of(given.operands[place.given], operand, place, target);
    bindings_.push_back({bits, place.stride, place.length});
  }
}

kernel::u64 MapOperands::address_of(const redux_operand& given, const MapOperand& operand,
                                    const BoundOperand& bound, const Target& target) {
  if (is_list(given)) return 0;  // its addresses are in the list's table
  const std::string& name =
      names_.emplace_back(operand.is_mask() ? "mask" : "operand " + operand.name);
  if (!given.data && bound.extent.count > 0) refuse("the {} is null", name);
  if (!operand.is_bits) {
    return to_address(regions_.emplace_back(name, given.data, operand.dtype, bound.extent)
                          .on(target, bound.shift));
  }
  const Region& bytes = regions_.emplace_back(name, given.data, REDUX_DTYPE_U8,
                                              bytes_of(bound.extent, given.first_bit));
  return bytes.data ? 8 * to_address(bytes.on(target)) + given.first_bit + bound.shift : 0;
}

}  // namespace redux::core
