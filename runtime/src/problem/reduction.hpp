// One call, whole: its operands go through the problem's map and operator, over the runs of its
// shape, into its outputs. Users' calls and the tuner both hand this to launch().
#pragma once

#include <array>
#include <vector>

#include "runtime/src/problem/placement.hpp"
#include "runtime/src/problem/problem.hpp"

namespace redux::core {

struct Output {
  void* data = nullptr;  // null if it is not wanted
  Dtype dtype = REDUX_DTYPE_I64;
};

// Its addresses are the GPU's, with the placement's shifts added, and its dtypes are settled.
struct Reduction {
  using Operands = std::array<const void*, kernel::max_inputs>;  // of a map, only its first
  using Outputs = std::array<Output, 2>;  // the value; and an index, or the maximum of `minmax`

  Problem problem;
  Operands operands{};
  Outputs outputs{};
  double ddof = 0;
  Placement placement;
  const void* initial = nullptr;  // the state that an exact sum starts from

  std::vector<const void*> listed;  // of a list, in place of `operands`: see List::table()

  // Of a map: each of its operands, and in place of `outputs`, each of several results.
  std::vector<kernel::Binding> bindings;
  std::vector<Outputs> results;
};

}  // namespace redux::core
