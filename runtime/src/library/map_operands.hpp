// The operands of one call of a map: their memory, checked, and what the kernel is told of them.
#pragma once

#include <string>
#include <vector>

#include "runtime/src/library/region.hpp"
#include "runtime/src/problem/binding.hpp"

namespace redux::core {

class MapOperands {
 public:
  MapOperands(const redux_map& given, const Map& map, const BoundMap& bound, const Target& target);
  MapOperands(const MapOperands&) = delete;
  MapOperands& operator=(const MapOperands&) = delete;

  const std::vector<kernel::Binding>& bindings() const { return bindings_; }
  const std::vector<Region>& regions() const { return regions_; }

 private:
  kernel::u64 address_of(const redux_operand& given, const MapOperand& operand,
                         const BoundOperand& bound, const Target& target);

  std::vector<kernel::Binding> bindings_;
  std::vector<std::string> names_;  // of the regions
  std::vector<Region> regions_;
};

// Where a counter pretends to be. It is aligned, and not null.
inline constexpr kernel::u64 counter_address = 4096;

}  // namespace redux::core
