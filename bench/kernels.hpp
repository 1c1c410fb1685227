// The kernels that set the stage for a measurement.
#pragma once

#include "bench/case.hpp"
#include "bench/cuda.hpp"

namespace bench {

// Element i depends only on i. Floats are in [0, 1), and integers span their range. With
// `is_wide`, f32 and f64 have both signs and every exponent.
void fill_random(void* data, std::uint64_t count, Dtype dtype, cudaStream_t stream,
                 bool is_wide = false);
void read_through(const void* data, std::size_t bytes, cudaStream_t stream);
void launch_empty(cudaStream_t stream);
// Holds the stream until `*opened` reaches `gate`, or for a second at most.
void hold(const volatile unsigned* opened, unsigned gate, cudaStream_t stream);

}  // namespace bench
