#include "tuner/search/compile_pool.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/source.hpp"
#include "tuner/process/interrupt.hpp"

namespace redux::tuner {
namespace {

// A job scheduler may give us only some of the cores. At the limit, the GPU is the slower.
int thread_count() {
  constexpr int limit = 16;
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? std::min(CPU_COUNT(&cores), limit)
                                                         : limit;
}

}  // namespace

const db::Cubin& await(const FutureCubin& cubin, const std::function<void()>& tick) {
  do {
    check_interrupt();
    tick();
  } while (cubin.wait_for(Seconds(0.05)) != std::future_status::ready);
  return cubin.get();
}

CompilePool::CompilePool(Where where, Order order) : where_(where), order_(order) {
  for (int i = thread_count(); i > 0; --i) {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

const FutureCubin& CompilePool::submit(const Problem& problem, const Config& config, int arch) {
  const std::lock_guard lock(mutex_);
  FutureCubin& cubin = cubins_[{kernel_name(problem, config), arch}];
  if (!cubin.valid()) {
    const auto compile = [=, this](CompilerProcess& process) {
      if (where_ == Where::in_processes) process.fill_cache(problem, config, arch);
      return compile_kernel(problem, config, arch);
    };
    const Problem rank = order_ == Order::by_family ? problem.family() : Problem{};
    cubin = queue_.emplace(rank, compile)->second.get_future();
    wake_.notify_one();
  }
  return cubin;
}

void CompilePool::work(const std::stop_token& stop) {
  setpriority(PRIO_PROCESS, gettid(), 10);  // the worker, which feeds the GPU, comes first
  CompilerProcess process;
  while (true) {
    std::unique_lock lock(mutex_);
    if (!wake_.wait(lock, stop, [this] { return !queue_.empty(); }) || stop.stop_requested())
      return;
    auto task = std::move(queue_.extract(queue_.begin()).mapped());
    lock.unlock();
    task(process);
  }
}

}  // namespace redux::tuner
