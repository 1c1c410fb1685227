// Compiles kernels on all the cores.
#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "tuner/process/compiler_process.hpp"
#include "tuner/trial.hpp"

namespace redux::tuner {

// get() throws a SourceError if the kernel does not compile, and other errors for the machine.
using FutureCubin = std::shared_future<db::Cubin>;

// Its get(), but open to Ctrl-C, and calling `tick` often meanwhile.
const db::Cubin& await(const FutureCubin& cubin, const std::function<void()>& tick);

class CompilePool {
 public:
  // Only redux-tune itself can have processes compile.
  enum class Where { in_threads, in_processes };
  // By family, the GPU can race one family of problems while the next compiles.
  enum class Order { as_submitted, by_family };

  explicit CompilePool(Where where = Where::in_threads, Order order = Order::as_submitted);

  // A kernel is compiled once, however often it is asked for.
  const FutureCubin& submit(const Problem& problem, const Config& config, int arch);

 private:
  void work(const std::stop_token& stop);

  Where where_;
  Order order_;
  std::mutex mutex_;
  std::condition_variable_any wake_;
  std::multimap<Problem, std::packaged_task<db::Cubin(CompilerProcess&)>> queue_;
  std::map<std::pair<std::string, int>, FutureCubin> cubins_;
  std::vector<std::jthread> threads_;  // last, so that they stop first; queued work is dropped
};

}  // namespace redux::tuner
