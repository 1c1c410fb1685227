#include "bench/comparison.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "bench/contenders.hpp"
#include "bench/kernels.hpp"

namespace bench {
namespace {

constexpr std::uint64_t slack = 1024;  // for offsets and alignment

std::uint64_t arena_bytes_for(std::uint64_t largest) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  const std::uint64_t roomy =
      std::min({most_calls * (largest + slack), free / 2, std::uint64_t{4} << 30});
  return std::max(largest + slack, roomy);
}

template <class Float>
bool is_close(std::uint64_t a, std::uint64_t b) {
  Float x = 0;
  Float y = 0;
  std::memcpy(&x, &a, sizeof x);
  std::memcpy(&y, &b, sizeof y);
  return std::fabs(x - y) <= 1e-3 * std::fabs(y);
}

bool agree(const Case& job, const Outputs& a, const Outputs& b) {
  const Op op = job.operation.op;
  if (job.is_wide) return true;  // the peer's sum overflows
  if (op == Op::stats) return a[0] == b[0] && std::equal(&a[1], a.end(), &b[1], is_close<double>);
  if (op == Op::minmax) return is_close<float>(a[0], b[0]) && is_close<float>(a[1], b[1]);
  if (job.operation.input == Dtype::automatic && op != Op::sum) return a == b;
  if (job.value_dtype() == Dtype::f32) return is_close<float>(a[0], b[0]);
  if (job.value_dtype() == Dtype::f64) return is_close<double>(a[0], b[0]);
  const int unused_bits = job.value_dtype() == Dtype::boolean ? 56
                          : job.value_dtype() == Dtype::i32   ? 32
                                                              : 0;
  return a[0] << unused_bits == b[0] << unused_bits;
}

std::vector<Outputs> answers_of(const Contender& contender, const Outputs* outputs,
                                std::uint64_t calls) {
  std::vector<Outputs> copied(calls);
  check(cudaMemcpy(copied.data(), outputs, calls * sizeof(Outputs), cudaMemcpyDeviceToHost));
  std::ranges::transform(copied, copied.begin(), contender.finish);
  return copied;
}

}  // namespace

Comparison::Comparison(std::uint64_t largest_bytes)
    : arena_bytes_(arena_bytes_for(largest_bytes)),
      arena_(allocate(arena_bytes_)),
      outputs_(allocate(2 * most_calls * sizeof(Outputs))) {}

Times Comparison::compare(const Case& job, const Method& method, int samples) {
  fill(job);
  cudaStream_t stream = stopwatch_.stream();
  const std::uint64_t calls =
      method.repeats && !job.is_produced ? std::min(most_calls, arena_bytes_ / job.stride()) : 1;

  redux::Options options(job.is_produced ? redux::InputState::produced : redux::InputState::cold);
  if (job.is_exact) options.mode = redux::Mode::exact;
  if (method.passes_workspace) options.workspace = &workspace_;
  const Contender ours = redux_call(job, stream, options);
  const Contender theirs = (job.is_against_blas ? cublas_call : cub_call)(job, stream);

  auto* outputs = static_cast<Outputs*>(outputs_.get());
  const char* first =
      static_cast<char*>(arena_.get()) + std::ptrdiff_t{job.offset} * job.type.bytes;
  const std::uint64_t stride = job.stride();
  Race race{{[&](std::uint64_t i) { ours.call(first + i * stride, outputs + i); },
             [&](std::uint64_t i) { theirs.call(first + i * stride, outputs + calls + i); }},
            calls};
  // So that the answers checked below are those of timed calls.
  race.once_loaded = [&] {
    check(cudaMemsetAsync(outputs, 0xa5, 2 * calls * sizeof(Outputs), stream));
  };
  race.before_each_sample = [&] {
    if (job.is_produced)
      fill_random(arena_.get(), job.size + job.offset, job.type.dtype, stream, job.is_wide);
  };
  const std::vector<double> times = stopwatch_.time(race, method, samples);

  const auto same = [&](const Outputs& a, const Outputs& b) { return agree(job, a, b); };
  if (!std::ranges::equal(answers_of(ours, outputs, calls),
                          answers_of(theirs, outputs + calls, calls), same)) {
    throw std::runtime_error("redux and its peer disagree on " + std::string(job.operation.name) +
                             " of " + std::to_string(job.size) + " " + std::string(job.type.name));
  }
  return {times[0], times[1]};
}

void Comparison::fill(const Case& job) {
  const std::pair wanted(job.type.dtype, job.is_wide);
  if (std::exchange(filled_with_, wanted) == wanted) return;
  fill_random(arena_.get(), arena_bytes_ / job.type.bytes, job.type.dtype, stopwatch_.stream(),
              job.is_wide);
}

}  // namespace bench
