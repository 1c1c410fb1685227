// The operators that CUB has no call for, written with TransformReduce as its users would. What is
// left to do after the reduction, such as a square root, is done on the host and not timed.
#include <thrust/iterator/counting_iterator.h>

#include <cmath>
#include <cub/device/device_reduce.cuh>
#include <cuda/functional>

#include "bench/contenders.hpp"

namespace bench {
namespace {

using cuda::std::plus;

struct Moments {
  float count, mean, squares;
};

struct Range {
  float min, max;
};

// Padded: with 20 bytes, CUB 3.0.1 makes misaligned loads of the input.
struct alignas(8) Summary {
  Moments moments;
  Range range;
};

struct Exponentials {
  float peak, sum;
};

struct Merge {
  __device__ Moments operator()(Moments a, Moments b) const {
    const float count = a.count + b.count;
    const float step = b.mean - a.mean;
    const float share = count == 0 ? 0 : __fdividef(b.count, count);
    return {count, a.mean + step * share, a.squares + b.squares + step * step * a.count * share};
  }

  __device__ Range operator()(Range a, Range b) const {
    return {fminf(a.min, b.min), fmaxf(a.max, b.max)};
  }

  __device__ Summary operator()(Summary a, Summary b) const {
    return {(*this)(a.moments, b.moments), (*this)(a.range, b.range)};
  }

  __device__ Exponentials operator()(Exponentials a, Exponentials b) const {
    const float scale = __expf(-fabsf(a.peak - b.peak));
    return a.peak > b.peak ? Exponentials{a.peak, a.sum + b.sum * scale}
                           : Exponentials{b.peak, b.sum + a.sum * scale};
  }
};

template <Op op>
struct Lift {
  template <class T>
  __host__ __device__ auto operator()(T x) const {
    if constexpr (op == Op::asum || op == Op::absmax)
      return fabsf(x);
    else if constexpr (op == Op::sumsq)
      return x * x;
    else if constexpr (op == Op::all)
      return x != 0;
    else if constexpr (op == Op::count_nonzero)
      return std::int64_t{x != 0};
    else if constexpr (op == Op::var)
      return Moments{1, x, 0};
    else if constexpr (op == Op::minmax)
      return Range{x, x};
    else if constexpr (op == Op::stats)
      return Summary{{1, x, 0}, {x, x}};
    else if constexpr (op == Op::logsumexp)
      return Exponentials{x, 1};
    else
      return x;
  }
};

struct Product {
  const float* a;
  const float* b;

  __device__ float operator()(int i) const { return a[i] * b[i]; }
};

template <class Total>
Total total_in(const Outputs& outputs) {
  Total total;
  std::memcpy(&total, &outputs, sizeof total);
  return total;
}

template <class Total>
Outputs outputs_of(Total total) {
  Outputs outputs{};
  std::memcpy(&outputs, &total, sizeof total);
  return outputs;
}

template <Op op, class T = float, class Total, class Combine, class Finish>
Contender transform_reduce(const Case& job, cudaStream_t stream, Total identity, Combine combine,
                           Finish finish) {
  const auto reduce = [=](void* scratch, std::size_t& bytes, const void* input, Outputs* outputs) {
    auto* total = reinterpret_cast<Total*>(outputs);
    const auto* data = static_cast<const T*>(input);
    if constexpr (op == Op::dot) {
      return cub::DeviceReduce::TransformReduce(
          scratch, bytes, thrust::counting_iterator<int>(0), total, int(job.size), combine,
          Product{data, static_cast<const float*>(job.second_input(input))}, identity, stream);
    } else {
      return cub::DeviceReduce::TransformReduce(scratch, bytes, data, total, int(job.size), combine,
                                                Lift<op>{}, identity, stream);
    }
  };
  return {with_scratch(reduce),
          [=](const Outputs& raw) { return outputs_of(finish(total_in<Total>(raw))); }};
}

const auto as_it_is = [](auto total) { return total; };

Contender on_integers(const Case& job, cudaStream_t stream) {
  const auto run = [&](int identity, auto combine) {
    return transform_reduce<Op::sum, int>(job, stream, identity, combine, as_it_is);
  };
  if (job.operation.op == Op::bit_and) return run(-1, cuda::std::bit_and<>{});
  if (job.operation.op == Op::bit_or) return run(0, cuda::std::bit_or<>{});
  return run(0, cuda::std::bit_xor<>{});
}

}  // namespace

Contender cub_transform(const Case& job, cudaStream_t stream) {
  const Range no_range{INFINITY, -INFINITY};
  const auto variance = [](Moments moments) { return moments.squares / moments.count; };
  switch (job.operation.op) {
    case Op::prod:
      return transform_reduce<Op::sum>(job, stream, 1.0F, cuda::std::multiplies<>{}, as_it_is);
    case Op::all:
      return transform_reduce<Op::all>(job, stream, true, cuda::std::logical_and<>{}, as_it_is);
    case Op::any:
      return transform_reduce<Op::all>(job, stream, false, cuda::std::logical_or<>{}, as_it_is);
    case Op::count_nonzero:
      return transform_reduce<Op::count_nonzero>(job, stream, std::int64_t{0}, plus<>{}, as_it_is);
    case Op::asum: return transform_reduce<Op::asum>(job, stream, 0.0F, plus<>{}, as_it_is);
    case Op::absmax:
      return transform_reduce<Op::absmax>(job, stream, 0.0F, cuda::maximum<>{}, as_it_is);
    case Op::sumsq: return transform_reduce<Op::sumsq>(job, stream, 0.0F, plus<>{}, as_it_is);
    case Op::norm:
      return transform_reduce<Op::sumsq>(job, stream, 0.0F, plus<>{},
                                         [](float sum) { return std::sqrt(sum); });
    case Op::dot: return transform_reduce<Op::dot>(job, stream, 0.0F, plus<>{}, as_it_is);
    case Op::mean:
      return transform_reduce<Op::sum>(job, stream, 0.0F, plus<>{},
                                       [=](float sum) { return sum / float(job.size); });
    case Op::var: return transform_reduce<Op::var>(job, stream, Moments{}, Merge{}, variance);
    case Op::stddev:
      return transform_reduce<Op::var>(job, stream, Moments{}, Merge{}, [=](Moments moments) {
        return std::sqrt(variance(moments));
      });
    case Op::logsumexp:
      return transform_reduce<Op::logsumexp>(
          job, stream, Exponentials{-3e38F, 0}, Merge{},
          [](Exponentials total) { return total.peak + std::log(total.sum); });
    case Op::minmax:
      return transform_reduce<Op::minmax>(job, stream, no_range, Merge{}, [](Range range) {
        return std::array<float, 3>{range.min, 0, range.max};
      });
    case Op::stats:
      return transform_reduce<Op::stats>(
          job, stream, Summary{{}, no_range}, Merge{}, [=](Summary total) {
            return redux::Stats{std::int64_t(job.size), total.moments.mean, variance(total.moments),
                                total.range.min, total.range.max};
          });
    default: return on_integers(job, stream);
  }
}

}  // namespace bench
