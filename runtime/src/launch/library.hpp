// Makes plans from a catalog, and remembers the work so that a one-line call stays cheap.
#pragma once

#include <map>
#include <shared_mutex>
#include <utility>

#include "runtime/src/launch/plan.hpp"
#include "runtime/src/launch/sources.hpp"

namespace redux::core {

class Library {
 public:
  explicit Library(const Sources& sources);

  // The one that the one-line calls use.
  static Library& process_default();

  // A context of `gpu` must be current. The choice points into this library.
  std::pair<Plan, Choice> plan(const Problem& problem, const Gpu& gpu);

  // The same plan, quicker when this thread asked for it last. It stands until the thread's next
  // call.
  const Plan& recent_plan(const Problem& problem, const Gpu& gpu);

 private:
  struct Kernels {
    Kernel tuned;
    Kernel stateless;
  };

  // One problem at every size, on one GPU. It grows with the configs in use, not with the sizes.
  struct Family {
    Lookup lookup;
    std::map<Config, Kernels> kernels;
  };

  void load(const Problem& problem, const Gpu& gpu);

  const std::uint64_t serial_;  // unlike its address, never reused
  const Catalog catalog_;
  std::shared_mutex mutex_;
  std::map<std::pair<Problem, int>, Family> families_;
};

}  // namespace redux::core
