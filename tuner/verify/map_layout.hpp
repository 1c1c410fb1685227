// Where the tuner puts a map's operands, and what it fills them with.
//
// A map says only how each operand lies along the innermost dimension and along a run. So an
// operand that is broadcast at all is taken to be broadcast as far as that allows.
#pragma once

#include <vector>

#include "runtime/src/problem/map.hpp"
#include "tuner/verify/dataset.hpp"

namespace redux::tuner {

class MapLayout {
 public:
  MapLayout(const Map& map, const Recipe& recipe);

  struct Stretch {
    std::uint64_t start = 0;  // in bytes, and a multiple of 256
    std::uint64_t bytes = 0;
  };

  std::uint64_t bytes() const { return bytes_; }
  // That the operand has to itself. A scalar has none.
  Stretch stretch_of(std::size_t operand) const { return operands_[operand].stretch; }
  // Small positive numbers, of which any expression can take a logarithm or make an index.
  std::vector<std::uint64_t> pattern_of(std::size_t operand) const;

  // Of the operands as they lie from `memory` on.
  std::vector<kernel::Binding> bindings(const char* memory) const;
  // The same, as write_out.cuh takes them for one run.
  std::vector<kernel::Binding> bindings_of_run(const char* memory, std::uint64_t output,
                                               const Run& run) const;
  // The elements of a run that lie evenly spaced.
  std::uint64_t piece() const;

  // Gives the dense placement of a view each operand's own strides.
  Placement with_strides(Placement placement) const;

 private:
  // A shape is an array of (outer, pieces, inner, piece), reduced along its pieces.
  enum Dimension { along_piece, across_inner, along_pieces, across_outer };
  using Counts = std::array<std::uint64_t, 4>;

  struct Placed {
    Stretch stretch;
    Counts strides{};
    std::uint64_t skipped = 0;  // elements from the stretch's start
  };

  Dimension innermost() const;
  bool varies(const MapOperand& operand, Dimension dimension) const;
  Placed place(const MapOperand& operand, std::size_t k) const;
  kernel::Binding binding(const char* memory, std::size_t k, std::uint64_t start) const;

  const Map& map_;
  Recipe recipe_;
  Counts sizes_{};
  std::vector<Placed> operands_;
  std::uint64_t bytes_ = 0;
};

}  // namespace redux::tuner
