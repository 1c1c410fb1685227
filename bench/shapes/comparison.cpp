#include "bench/shapes/comparison.hpp"

#include <cuda_fp16.h>

#include <algorithm>
#include <cmath>

#include "bench/kernels.hpp"

namespace bench {
namespace {

template <class T>
std::vector<T> read(const void* from, std::uint64_t first, std::uint64_t count) {
  std::vector<T> values(count);
  check(cudaDeviceSynchronize());
  check(cudaMemcpy(values.data(), static_cast<const T*>(from) + first, count * sizeof(T),
                   cudaMemcpyDeviceToHost));
  return values;
}

double read_number(redux::Output output, std::uint64_t at) {
  if (output.dtype() == Dtype::f32) return read<float>(output.data(), at, 1)[0];
  if (output.dtype() == Dtype::f16) return __half2float(read<__half>(output.data(), at, 1)[0]);
  return output.dtype() == Dtype::i32 ? read<int>(output.data(), at, 1)[0]
                                      : double(read<std::int64_t>(output.data(), at, 1)[0]);
}

int bytes_of(redux::Output output) {
  return output.data() ? std::ranges::find(types, output.dtype(), &Type::dtype)->bytes : 0;
}

redux::Shape shape_of(const ShapedCase& job, const int* offsets) {
  if (job.kind.layout == Layout::segments) return redux::segments(offsets, job.outputs, job.size);
  return job.kind.layout == Layout::rows ? redux::rows(job.outputs, job.length())
                                         : redux::columns(job.length(), job.outputs);
}

}  // namespace

ShapedComparison::ShapedComparison(const Type& type, std::uint64_t size)
    : type_(type),
      arena_elements_(std::max(size + 128, std::uint64_t{1} << 29)),
      arena_(allocate(arena_elements_ * type.bytes)) {
  fill_random(arena_.get(), arena_elements_, type.dtype, stopwatch_.stream());
  if (type.dtype == Dtype::f32) {
    first_input_ = read<float>(arena_.get(), 0, size);
  } else {
    for (const __half half : read<__half>(arena_.get(), 0, size))
      first_input_.push_back(__half2float(half));
  }
}

ShapedTimes ShapedComparison::compare(Op op, const ShapedCase& job, const Method& method,
                                      int samples) {
  const bool has_offsets = !job.offsets.empty();
  const std::size_t offsets_bytes = job.offsets.size() * sizeof(int);
  const auto offsets_memory = allocate(offsets_bytes);
  const auto* offsets = static_cast<const int*>(offsets_memory.get());
  check(
      cudaMemcpy(offsets_memory.get(), job.offsets.data(), offsets_bytes, cudaMemcpyHostToDevice));
  check(cudaDeviceSynchronize());
  const auto values = allocate(8 * job.outputs);
  const auto indices = allocate(8 * job.outputs);
  const redux::Output value(op == Op::sum || has_offsets ? values.get() : nullptr,
                            op == Op::sum && has_offsets ? Dtype::f32 : type_.dtype);
  const redux::Output index(op == Op::argmax ? indices.get() : nullptr,
                            has_offsets ? Dtype::i32 : Dtype::i64);

  cudaStream_t stream = stopwatch_.stream();
  const std::uint64_t stride = (job.size + 127) / 128 * 128;
  const auto input = [&](std::uint64_t call) {
    return redux::Input(static_cast<char*>(arena_.get()) + call * stride * type_.bytes,
                        type_.dtype);
  };
  const redux::Shape shape = shape_of(job, offsets);
  Race race{
      {[&](std::uint64_t call) { redux::reduce(op, input(call), shape, value, index, stream); },
       [&](std::uint64_t call) {
         redux::sum(input(call), job.size, static_cast<float*>(values.get()), stream);
       }},
      method.repeats ? std::min(most_calls, arena_elements_ / stride) : 1};
  const std::optional<CubRoute> cub =
      fastest_of(cub_routes(op, type_.dtype, job, offsets, values.get(), stream));
  if (cub) race.contenders.emplace_back([&](std::uint64_t call) { cub->call(input(call).data()); });
  race.contenders.front()(0);
  check_answers(op, job, op == Op::sum ? value : index);

  const std::vector<double> times = stopwatch_.time(race, method, samples);
  const std::uint64_t input_bytes = job.size * type_.bytes;
  const std::uint64_t bytes =
      input_bytes + offsets_bytes + job.outputs * (bytes_of(value) + bytes_of(index));
  return {times[0], bytes, double(bytes) / times[0] / (double(input_bytes) / times[1]),
          cub ? std::optional(times[2]) : std::nullopt, cub ? cub->name : ""};
}

std::optional<CubRoute> ShapedComparison::fastest_of(const std::vector<CubRoute>& routes) {
  if (routes.empty()) return std::nullopt;
  Race race;
  for (const CubRoute& route : routes)
    race.contenders.emplace_back([&](std::uint64_t) { route.call(arena_.get()); });
  const std::vector<double> times = stopwatch_.time(race, methods.front(), 3);
  return routes[std::ranges::min_element(times) - times.begin()];
}

void ShapedComparison::check_answers(Op op, const ShapedCase& job, redux::Output output) const {
  const bool is_down = job.kind.layout == Layout::columns;
  for (const std::uint64_t at : {std::uint64_t{0}, job.outputs / 3, job.outputs - 1}) {
    const std::uint64_t start = !job.offsets.empty() ? job.offsets[at]
                                : is_down            ? at
                                                     : at * job.length();
    const std::uint64_t length = !job.offsets.empty() ? job.offsets[at + 1] - start : job.length();
    double sum = 0;
    float best = -1;
    double place = -1;
    for (std::uint64_t i = 0; i < length; ++i) {
      const float number = first_input_[start + i * (is_down ? job.outputs : 1)];
      sum += number;
      if (number > best) std::tie(best, place) = std::pair(number, double(i));
    }
    const double got = read_number(output, at);
    const bool overflows = output.dtype() == Dtype::f16 && sum > 65520 && std::isinf(got);
    if (op == Op::sum ? overflows || std::fabs(got - sum) <= 1e-3 * sum : got == place) continue;
    throw std::runtime_error("result " + std::to_string(at) + " of " + std::string(job.kind.name) +
                             " of " + job.lengths + " is wrong");
  }
}

}  // namespace bench
