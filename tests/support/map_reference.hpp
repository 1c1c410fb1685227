// The right answers of a map over data in host memory.
#pragma once

#include <span>

#include "runtime/src/problem/map.hpp"
#include "tests/support/reference.hpp"

namespace redux::test {

// One run of a map. The places are those of the operands that move, from their bindings' addresses.
struct MapRun {
  const core::Map& map;
  std::span<const kernel::Binding> bindings;
  const Places& places;

  bool is_shown(std::size_t index) const;
  // As the result's operator takes it.
  Number value(const core::MapResult& result, std::size_t expression, std::size_t index) const;

  // A user's operator is played as a sum.
  Expected expected(const core::MapResult& result, core::Mode mode, double ddof = 0) const;
};

// Of the run that write_out.cuh would be given.
Places places_in_pieces(const core::Map& map, std::span<const kernel::Binding> bindings,
                        std::uint64_t size, std::uint64_t piece);

}  // namespace redux::test
