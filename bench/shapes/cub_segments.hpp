// CUB's routes to the results of rows and segments.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "bench/cuda.hpp"
#include "bench/shapes/case.hpp"

namespace bench {

struct CubRoute {
  std::string_view name;
  std::function<void(const void* input)> call;  // it owns its scratch memory, and any keys
};

// For `sum` and `argmax` of f32 or f16. A row's sum has the input's type, a segment's is f32, and
// argmax gives 8 bytes: an int and a value. CUB has no route for columns.
std::vector<CubRoute> cub_routes(Op op, Dtype dtype, const ShapedCase& job, const int* offsets,
                                 void* output, cudaStream_t stream);

// As in "3.5.0".
std::string cub_version();

}  // namespace bench
