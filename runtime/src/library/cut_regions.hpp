// The memory that cuts a call's input into runs: offsets, an index or keys, with what the call
// writes about those.
#pragma once

#include <array>

#include "runtime/src/library/buffers.hpp"
#include "runtime/src/library/region.hpp"

namespace redux::core {

class CutRegions {
 public:
  // Refuses one that the shape needs, and that is null.
  CutRegions(const Shape& shape, const Placement& placement);

  std::span<const Region> read() const { return read_; }
  std::span<const Region> written() const { return written_; }

  // Gives the placement the GPU's addresses.
  void point(Placement& placement, const Setting& setting) const;

 private:
  std::array<Region, 2> read_;
  std::array<Region, 3> written_;
};

}  // namespace redux::core
