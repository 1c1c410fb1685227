#include "bench/stopwatch.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "bench/contenders.hpp"
#include "bench/kernels.hpp"

namespace bench {
namespace {

constexpr std::uint64_t most_calls = 100;
constexpr std::uint64_t slack = 1024;  // for offsets and alignment

std::size_t l2_bytes() {
  int bytes = 0;
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, 0));
  return bytes;
}

std::uint64_t arena_bytes_for(std::uint64_t largest) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total));
  const std::uint64_t roomy =
      std::min({most_calls * (largest + slack), free / 2, std::uint64_t{4} << 30});
  return std::max(largest + slack, roomy);
}

template <class Handle, class Create>
void create(Owned<Handle>& owner, Create make) {
  Handle handle = nullptr;
  check(make(&handle));
  owner.reset(handle);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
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

}  // namespace

// One contender on one case.
struct Stopwatch::Run {
  const Case& job;
  const Method& method;
  Contender contender;
  char* arena;
  Outputs* outputs;
  std::uint64_t stride;
  std::uint64_t calls;
  cudaStream_t stream;
  Owned<cudaGraphExec_t> graph{nullptr, cudaGraphExecDestroy};
  std::vector<double> times;

  void queue() const {
    if (graph) return check(cudaGraphLaunch(graph.get(), stream));
    for (std::uint64_t i = 0; i < calls; ++i) {
      if (method.follows_kernel) launch_empty(stream);
      contender.call(arena + i * stride + std::ptrdiff_t{job.offset} * job.type.bytes, outputs + i);
    }
  }

  // Every kernel must be loaded before a gate, since a load waits for running kernels.
  void prepare() {
    queue();
    if (!method.is_graph) return;
    Owned<cudaGraph_t> captured{nullptr, cudaGraphDestroy};
    check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    queue();
    create(captured, [&](cudaGraph_t* made) { return cudaStreamEndCapture(stream, made); });
    create(graph,
           [&](cudaGraphExec_t* made) { return cudaGraphInstantiate(made, captured.get(), 0); });
    queue();
  }

  std::vector<Outputs> answers() const {
    std::vector<Outputs> copied(calls);
    check(cudaMemcpy(copied.data(), outputs, calls * sizeof(Outputs), cudaMemcpyDeviceToHost));
    std::ranges::transform(copied, copied.begin(), contender.finish);
    return copied;
  }
};

Stopwatch::Stopwatch(std::uint64_t largest_bytes)
    : evictor_bytes_(3 * l2_bytes()),
      arena_bytes_(arena_bytes_for(largest_bytes)),
      evictor_(allocate(evictor_bytes_)),
      arena_(allocate(arena_bytes_)),
      outputs_(allocate(2 * most_calls * sizeof(Outputs))) {
  create(gates_opened_, [](void** made) { return cudaMallocHost(made, sizeof(unsigned)); });
  create(stream_,
         [](cudaStream_t* made) { return cudaStreamCreateWithFlags(made, cudaStreamNonBlocking); });
  create(start_, [](cudaEvent_t* made) { return cudaEventCreate(made); });
  create(stop_, [](cudaEvent_t* made) { return cudaEventCreate(made); });
  *static_cast<unsigned*>(gates_opened_.get()) = 0;
  fill_random(evictor_.get(), evictor_bytes_, Dtype::u8, stream());
}

Times Stopwatch::compare(const Case& job, const Method& method, int samples) {
  fill(job);
  const std::uint64_t stride = job.stride();
  const std::uint64_t calls =
      method.repeats && !job.is_produced ? std::min(most_calls, arena_bytes_ / stride) : 1;

  redux::Options options(job.is_produced ? redux::InputState::produced : redux::InputState::cold);
  if (job.is_exact) options.mode = redux::Mode::exact;
  if (method.passes_workspace) options.workspace = &workspace_;
  auto* arena = static_cast<char*>(arena_.get());
  auto* outputs = static_cast<Outputs*>(outputs_.get());
  std::array<Run, 2> runs = {
      Run{job, method, redux_call(job, stream(), options), arena, outputs, stride, calls, stream()},
      Run{job, method, (job.is_against_blas ? cublas_call : cub_call)(job, stream()), arena,
          outputs + calls, stride, calls, stream()}};

  for (Run& run : runs) run.prepare();
  // So that the answers checked below are those of timed calls.
  check(cudaMemsetAsync(outputs, 0xa5, 2 * calls * sizeof(Outputs), stream()));
  for (int i = 0; i < samples; ++i) {
    for (Run& run : runs) run.times.push_back(sample(run));
  }

  const auto same = [&](const Outputs& a, const Outputs& b) { return agree(job, a, b); };
  if (!std::ranges::equal(runs[0].answers(), runs[1].answers(), same)) {
    throw std::runtime_error("redux and its peer disagree on " + std::string(job.operation.name) +
                             " of " + std::to_string(job.size) + " " + std::string(job.type.name));
  }
  return {median(runs[0].times), median(runs[1].times)};
}

void Stopwatch::fill(const Case& job) {
  const std::pair wanted(job.type.dtype, job.is_wide);
  if (std::exchange(filled_with_, wanted) == wanted) return;
  fill_random(arena_.get(), arena_bytes_ / job.type.bytes, job.type.dtype, stream(), job.is_wide);
}

double Stopwatch::sample(const Run& run) {
  auto* opened = static_cast<volatile unsigned*>(gates_opened_.get());
  const unsigned gate = *opened + 1;
  read_through(evictor_.get(), evictor_bytes_, stream());
  if (run.method.is_gated) {
    hold(opened, gate, stream());
  } else {
    check(cudaStreamSynchronize(stream()));
  }
  if (run.job.is_produced) {
    fill_random(run.arena, run.job.size + run.job.offset, run.job.type.dtype, stream(),
                run.job.is_wide);
  }
  check(cudaEventRecord(start_.get(), stream()));
  run.queue();
  check(cudaEventRecord(stop_.get(), stream()));
  *opened = gate;
  check(cudaStreamSynchronize(stream()));
  check(cudaGetLastError());

  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
  return 1e3 * milliseconds / double(run.calls);
}

}  // namespace bench
