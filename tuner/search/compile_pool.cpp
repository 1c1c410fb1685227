#include "tuner/search/compile_pool.hpp"

#include <malloc.h>
#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>

#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/source.hpp"
#include "tuner/interrupt.hpp"

namespace redux::tuner {
namespace {

// A job scheduler may give us only some of the cores. Past the limit, NVRTC gains nothing from
// more.
int thread_count() {
  constexpr int limit = 16;
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? std::min(CPU_COUNT(&cores), limit)
                                                         : limit;
}

// Otherwise each compile faults its memory in afresh, and the threads queue for the page tables.
void keep_freed_memory() {
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 64 << 20);
}

}  // namespace

const db::Cubin& await(const FutureCubin& cubin, const std::function<void()>& tick) {
  do {
    check_interrupt();
    tick();
  } while (cubin.wait_for(Seconds(0.05)) != std::future_status::ready);
  return cubin.get();
}

CompilePool::CompilePool() {
  keep_freed_memory();
  for (int i = thread_count(); i > 0; --i) {
    threads_.emplace_back([this](const std::stop_token& stop) { work(stop); });
  }
}

const FutureCubin& CompilePool::submit(const Problem& problem, const Config& config, int arch) {
  const std::lock_guard lock(mutex_);
  FutureCubin& cubin = cubins_[{kernel_name(problem, config), arch}];
  if (!cubin.valid()) {
    cubin = queue_.emplace(problem.family(), [=] { return compile_kernel(problem, config, arch); })
                ->second.get_future();
    wake_.notify_one();
  }
  return cubin;
}

void CompilePool::work(const std::stop_token& stop) {
  setpriority(PRIO_PROCESS, gettid(), 10);  // the worker, which feeds the GPU, comes first
  while (true) {
    std::unique_lock lock(mutex_);
    if (!wake_.wait(lock, stop, [this] { return !queue_.empty(); }) || stop.stop_requested())
      return;
    auto task = std::move(queue_.extract(queue_.begin()).mapped());
    lock.unlock();
    task();
  }
}

}  // namespace redux::tuner
