#include "tuner/search/fleet.hpp"

#include <future>
#include <map>
#include <mutex>

#include "tuner/search/share.hpp"

namespace redux::tuner {

std::vector<Assignment> assign(const std::vector<Problem>& problems,
                               const std::vector<const Gpu*>& gpus) {
  std::map<Device, std::vector<const Gpu*>> models;
  for (const Gpu* gpu : gpus) models[gpu->model].push_back(gpu);
  std::vector<Assignment> assignments;
  for (const auto& [model, cards] : models) {
    for (std::size_t i = 0; i < cards.size(); ++i) {
      assignments.push_back({cards[i], share_of(problems, {i, cards.size()})});
    }
  }
  return assignments;
}

void run_fleet(Work work, const Job& job, const std::vector<Assignment>& assignments,
               const Observer& observer) {
  std::mutex mutex;
  const auto in_turn = [&mutex](const auto& call) {
    return [&mutex, &call](const auto&... arguments) {
      const std::lock_guard lock(mutex);
      call(arguments...);
    };
  };
  const Observer shared{in_turn(observer.finished), in_turn(observer.surveyed),
                        in_turn(observer.warn), in_turn(observer.tick)};

  CompilePool compiler(CompilePool::Where::in_processes, CompilePool::Order::by_family);
  std::vector<std::future<void>> runs;
  runs.reserve(assignments.size());
  for (const Assignment& assignment : assignments) {
    runs.push_back(std::async(std::launch::async, [&] {
      work(job, assignment.problems, *assignment.gpu, compiler, shared);
    }));
  }
  for (const std::future<void>& run : runs) run.wait();
  for (std::future<void>& run : runs) run.get();
}

}  // namespace redux::tuner
