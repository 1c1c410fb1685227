#include "tuner/survey/survey.hpp"

#include <deque>

#include "tuner/process/interrupt.hpp"
#include "tuner/search/deadline.hpp"
#include "tuner/search/share.hpp"
#include "tuner/search/tune.hpp"
#include "tuner/survey/study.hpp"

namespace redux::tuner {
namespace {

// The first one's share of the time left. Some is kept to fit and judge the last.
Seconds allowance(std::span<const Problem> families, const Deadline& deadline) {
  double work = 0;
  for (const Problem& family : families) work += work_of(family);
  const Seconds left = deadline.left().value_or(Seconds::max());
  return std::max(left - Seconds(20), left / 3) * (work_of(families.front()) / work);
}

}  // namespace

void survey(const Job& job, const std::vector<Problem>& families, const Gpu& gpu,
            CompilePool& compiler, const Observer& observer) {
  const Deadline deadline(job.budget);
  Observer attentive = observer;
  attentive.tick = [&] {
    check_interrupt();
    deadline.check();
    observer.tick();
  };
  check_toolchain(gpu);
  TrialStore store(job.database, gpu.model, present_toolchain(gpu));
  Supervisor supervisor(gpu.ordinal, job.timeout, [&] {
    store.commit();
    attentive.tick();
  });
  const RunContext context{job, gpu, attentive, store, compiler, supervisor};
  supervisor.warm_up();

  std::deque<Study> studies;
  for (const Problem& family : families) studies.emplace_back(context, family);
  std::size_t concluded = 0;
  try {
    // One family is fitted while the next has the GPU.
    for (std::size_t i = 0; concluded < studies.size(); ++i) {
      if (i < studies.size())
        studies[i].measure(allowance(std::span(families).subspan(i), deadline));
      if (i == 0) continue;
      observer.surveyed(studies[concluded].conclude());
      ++concluded;
    }
  } catch (const OutOfTime&) {
    for (; concluded < studies.size(); ++concluded)
      observer.surveyed(studies[concluded].give_up(OutOfTime::reason(job.retime)));
  }
  store.commit();
}

}  // namespace redux::tuner
