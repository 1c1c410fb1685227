#include <cuda_fp16.h>
#include <thrust/binary_search.h>
#include <thrust/device_vector.h>
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/discard_iterator.h>

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_segmented_reduce.cuh>

#include "bench/element.cuh"
#include "bench/shapes/cub_segments.hpp"

namespace bench {
namespace {

template <class T>
struct Sum {
  using Total = float;

  static auto items(const void* input) { return static_cast<const T*>(input); }
  static AddAsFloat combine() { return {}; }
  static Total identity() { return 0; }
  static cudaError_t of_rows(void* scratch, std::size_t& bytes, const void* input, void* output,
                             int count, int length, cudaStream_t stream) {
    return cub::DeviceSegmentedReduce::Reduce(scratch, bytes, items(input), static_cast<T*>(output),
                                              count, length, combine(), identity(), stream);
  }
};

template <class T>
struct ArgMax {
  using Total = cub::KeyValuePair<int, T>;

  static auto items(const void* input) {
    return cub::ArgIndexInputIterator<const T*, int, T>(static_cast<const T*>(input));
  }
  static cub::ArgMax combine() { return {}; }
  static auto identity() {
    return cub::detail::reduce::empty_problem_init_t<Total>{{1, T(-INFINITY)}};
  }
  static cudaError_t of_rows(void* scratch, std::size_t& bytes, const void* input, void* output,
                             int count, int length, cudaStream_t stream) {
    return cub::DeviceSegmentedReduce::ArgMax(scratch, bytes, static_cast<const T*>(input),
                                              static_cast<cuda::std::pair<int, T>*>(output), count,
                                              length, stream);
  }
};

// `call` takes CUB's scratch memory and its size, and then the input.
template <class Call>
CubRoute route(std::string_view name, Call call) {
  std::size_t needed = 0;
  check(call(nullptr, needed, nullptr));
  const std::shared_ptr<void> scratch = allocate(needed + 1);
  return {name, [=](const void* input) {
            std::size_t bytes = needed;
            check(call(scratch.get(), bytes, input));
          }};
}

// Only the dispatch layer and CUB's Python interface take `max_segment_size`.
template <class Kind>
CubRoute with_hint(const ShapedCase& job, const int* offsets, void* output, cudaStream_t stream) {
  int longest = 0;
  for (std::size_t i = 0; i < job.outputs; ++i)
    longest = std::max(longest, job.offsets[i + 1] - job.offsets[i]);
  return route(
      "hint", [=, count = job.outputs](void* scratch, std::size_t& bytes, const void* input) {
        return cub::detail::segmented_reduce::dispatch<typename Kind::Total, int>(
            scratch, bytes, Kind::items(input), static_cast<typename Kind::Total*>(output), count,
            offsets, offsets + 1, Kind::combine(), Kind::identity(), longest, stream);
      });
}

// Making the keys is not timed, and neither is putting back the empty segments.
template <class Kind>
CubRoute by_keys(const ShapedCase& job, const int* offsets, void* output, cudaStream_t stream) {
  const auto keys = std::make_shared<thrust::device_vector<int>>(job.size);
  const thrust::counting_iterator<int> first(0);
  const thrust::device_ptr<const int> starts(offsets);
  thrust::upper_bound(starts, starts + job.outputs, first, first + job.size, keys->begin());
  return route("keys", [=](void* scratch, std::size_t& bytes, const void* input) {
    return cub::DeviceReduce::ReduceByKey(
        scratch, bytes, keys->data().get(), thrust::make_discard_iterator(), Kind::items(input),
        static_cast<typename Kind::Total*>(output), thrust::make_discard_iterator(),
        Kind::combine(), int(keys->size()), stream);
  });
}

template <class Kind>
std::vector<CubRoute> routes(const ShapedCase& job, const int* offsets, void* output,
                             cudaStream_t stream) {
  if (job.kind.layout == Layout::columns) return {};
  if (job.kind.layout == Layout::segments)
    return {with_hint<Kind>(job, offsets, output, stream),
            by_keys<Kind>(job, offsets, output, stream)};
  const int count = int(job.outputs);
  const int length = int(job.length());
  return {route("fixed", [=](void* scratch, std::size_t& bytes, const void* input) {
    return Kind::of_rows(scratch, bytes, input, output, count, length, stream);
  })};
}

}  // namespace

std::vector<CubRoute> cub_routes(Op op, Dtype dtype, const ShapedCase& job, const int* offsets,
                                 void* output, cudaStream_t stream) {
  const bool is_half = dtype == Dtype::f16;
  const auto of_sum = is_half ? routes<Sum<__half>> : routes<Sum<float>>;
  const auto of_argmax = is_half ? routes<ArgMax<__half>> : routes<ArgMax<float>>;
  return (op == Op::sum ? of_sum : of_argmax)(job, offsets, output, stream);
}

std::string cub_version() {
  return std::to_string(CUB_MAJOR_VERSION) + "." + std::to_string(CUB_MINOR_VERSION) + "." +
         std::to_string(CUB_SUBMINOR_VERSION);
}

}  // namespace bench
