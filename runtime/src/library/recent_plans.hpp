// The plans that a thread asked for lately, so that a call at a shape it has met needs no lookup.
#pragma once

#include <array>
#include <atomic>

#include "runtime/src/library/plan.hpp"

namespace redux::core {

class RecentPlans {
 public:
  // What make() gave for this problem, or gives now. It stands until the thread's next call.
  const Plan& get(const Problem& problem, const Gpu& gpu, auto make) const {
    Slot& slot = slot_for(problem);
    if (slot.owner != serial_ || slot.plan.gpu != &gpu || slot.plan.problem != problem) {
      slot = {serial_, make()};
    }
    return slot.plan;
  }

 private:
  struct Slot {
    std::uint64_t owner;
    Plan plan;
  };

  Slot& slot_for(const Problem& problem) const {
    thread_local std::array<Slot, 32> slots{};
    std::uint64_t hash = serial_;
    for (const std::uint64_t part :
         {std::uint64_t(problem.op) << 8 | problem.dtype, problem.shape.outer, problem.shape.length,
          problem.shape.inner + problem.shape.piece}) {
      hash = ((hash ^ hash >> 32) + part) * 0x9e3779b97f4a7c15;
    }
    return slots[hash >> 59];
  }

  static inline std::atomic<std::uint64_t> made_ = 0;
  std::uint64_t serial_ = ++made_;  // unlike an address, never reused
};

}  // namespace redux::core
