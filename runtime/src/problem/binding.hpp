// Binds a caller's map to a shape: broadcasts its operands, brings them to one canonical form, and
// settles the types of its results.
#pragma once

#include <optional>
#include <vector>

#include "runtime/src/problem/map.hpp"
#include "runtime/src/problem/placement.hpp"

namespace redux::core {

// A shape as its caller sees it, which is what operands are broadcast to.
struct LogicalShape {
  std::vector<std::uint64_t> sizes;
  std::vector<int> axes;
  std::vector<std::int64_t> strides;  // of an operand that has none of its own; empty is row-major
  const std::int64_t* output_strides = nullptr;
  // Of a ragged shape, with its offsets or keys. Those cut the first of `sizes`.
  std::optional<PlacedShape> ragged;
};

// Counts are of elements.
struct BoundOperand {
  int given = -1;  // its place among the caller's; a counter has none
  Extent extent;
  std::int64_t shift = 0;    // from the caller's pointer to where the kernel starts
  std::int64_t stride = 0;   // along the innermost dimension
  std::uint64_t length = 0;  // of a table
};

// What a map's call needs besides its problem, its placement and its addresses.
struct BoundMap {
  std::vector<BoundOperand> operands;  // in the order of the Map's
  std::vector<Problem> results;        // the plain calls whose dtypes the results have
};

struct MapCall {
  Problem problem;
  Placement placement;
  BoundMap bound;
};

inline bool is_list(const redux_operand& given) {
  return given.role == REDUX_ROLE_LIST || given.role == REDUX_ROLE_MASK_LIST;
}

// Of `options`, it takes the accumulator, the mode and the input state.
MapCall bind(const redux_map& given, const LogicalShape& shape, const Problem& options);

// The half of bind() that fills in the map's results, and gives their plain calls.
std::vector<Problem> settle_results(Map& map, const redux_map& given, const Problem& options);

// The dtype that stands for arrays of these two. Floats outrank integers, as in PyTorch.
Dtype promoted(const DtypeInfo& a, const DtypeInfo& b);

}  // namespace redux::core
