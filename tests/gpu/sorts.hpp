// CUB's and Thrust's sorts, as the kernels that a caller runs next. They launch as dependent
// kernels on a GPU that has those, but wait for the kernel before only if they were built for it.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace redux::test {

// It allocates nothing, so its first kernel comes straight after the one before.
using Sort = void (*)(float* keys, int count, char* scratch, std::size_t bytes,
                      cudaStream_t stream);

struct Sorts {
  Sort by_cub;
  Sort by_thrust;
};

extern const Sorts sorts_80;  // built for sm_80
extern const Sorts sorts_90;

}  // namespace redux::test
