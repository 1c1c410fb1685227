#include "bench/stopwatch.hpp"

#include <algorithm>

#include "bench/kernels.hpp"

namespace bench {
namespace {

std::size_t l2_bytes() {
  int bytes = 0;
  check(cudaDeviceGetAttribute(&bytes, cudaDevAttrL2CacheSize, 0));
  return bytes;
}

template <class Handle, class Create>
void create(Owned<Handle>& owner, Create make) {
  Handle handle = nullptr;
  check(make(&handle));
  owner.reset(handle);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at((values.size() - 1) / 2);
}

}  // namespace

Stopwatch::Stopwatch() : evictor_bytes_(3 * l2_bytes()), evictor_(allocate(evictor_bytes_)) {
  create(gates_opened_, [](void** made) { return cudaMallocHost(made, sizeof(unsigned)); });
  create(stream_,
         [](cudaStream_t* made) { return cudaStreamCreateWithFlags(made, cudaStreamNonBlocking); });
  create(start_, [](cudaEvent_t* made) { return cudaEventCreate(made); });
  create(stop_, [](cudaEvent_t* made) { return cudaEventCreate(made); });
  *static_cast<unsigned*>(gates_opened_.get()) = 0;
  fill_random(evictor_.get(), evictor_bytes_, redux::Dtype::u8, stream());
}

std::vector<double> Stopwatch::time(const Race& race, const Method& method, int samples) {
  std::vector<std::function<void()>> queues;
  queues.reserve(race.contenders.size());
  for (const Call& call : race.contenders) queues.push_back(prepare(call, race.calls, method));
  race.once_loaded();

  std::vector<std::vector<double>> times(queues.size());
  for (int i = 0; i < samples; ++i) {
    for (std::size_t which = 0; which < queues.size(); ++which) {
      times[which].push_back(sample(queues[which], race, method));
    }
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

// Gives what queues a sample, and runs it once: a kernel that is loaded behind a gate would hang.
std::function<void()> Stopwatch::prepare(const Call& call, std::uint64_t calls,
                                         const Method& method) {
  auto queue = [=, this] {
    for (std::uint64_t i = 0; i < calls; ++i) {
      if (method.follows_kernel) launch_empty(stream());
      call(i);
    }
  };
  queue();
  if (!method.is_graph) return queue;

  Owned<cudaGraph_t> captured{nullptr, cudaGraphDestroy};
  Owned<cudaGraphExec_t> instance{nullptr, cudaGraphExecDestroy};
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
  queue();
  create(captured, [&](cudaGraph_t* made) { return cudaStreamEndCapture(stream(), made); });
  create(instance,
         [&](cudaGraphExec_t* made) { return cudaGraphInstantiate(made, captured.get(), 0); });
  auto replay = [this, graph = std::shared_ptr(std::move(instance))] {
    check(cudaGraphLaunch(graph.get(), stream()));
  };
  replay();
  return replay;
}

double Stopwatch::sample(const std::function<void()>& queue, const Race& race,
                         const Method& method) {
  auto* opened = static_cast<volatile unsigned*>(gates_opened_.get());
  const unsigned gate = *opened + 1;
  read_through(evictor_.get(), evictor_bytes_, stream());
  if (method.is_gated) {
    hold(opened, gate, stream());
  } else {
    check(cudaStreamSynchronize(stream()));
  }
  race.before_each_sample();
  check(cudaEventRecord(start_.get(), stream()));
  queue();
  check(cudaEventRecord(stop_.get(), stream()));
  *opened = gate;
  check(cudaStreamSynchronize(stream()));
  check(cudaGetLastError());

  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, start_.get(), stop_.get()));
  return 1e3 * milliseconds / double(race.calls);
}

}  // namespace bench
