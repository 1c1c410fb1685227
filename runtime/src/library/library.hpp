// Makes plans from a catalog, and remembers the work so that a one-line call stays cheap.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <shared_mutex>
#include <utility>

#include "runtime/src/library/recent_plans.hpp"
#include "runtime/src/library/recorder.hpp"
#include "runtime/src/library/sources.hpp"
#include "runtime/src/select/policy.hpp"

namespace redux::core {

class Library {
 public:
  // The environment may tighten the policy.
  Library(const Sources& sources, Policy policy);

  // The one that the one-line calls use. It is made anew when a table has been embedded.
  static Library& process_default();

  // A context of `gpu` must be current. The choice points into this library.
  std::pair<Plan, Choice> plan(const Problem& problem, const Gpu& gpu);

  // The same plan for a one-line call: recorded, and quicker when this thread asked for it lately.
  // A family's first also loads the kernels of its other shapes. It stands until the thread's next
  // call.
  const Plan& recent_plan(const Problem& problem, const Gpu& gpu);

  // Of the winners that lookup draws on for this problem.
  std::set<Shape> tuned_shapes(const Problem& problem, const Gpu& gpu);

  Demand demand() const { return policy_.demand; }
  const std::shared_ptr<Recorder>& recorder() const { return recorder_; }

 private:
  struct Kernels {
    Kernel tuned;
    Kernel stateless;
  };

  // One problem at every shape of a layout, on one GPU. It grows only with the configs in use.
  struct Family {
    explicit Family(Lookup ranked) : lookup(std::move(ranked)) {}

    Lookup lookup;
    std::once_flag preloading;
    std::map<Config, Kernels> kernels;
    std::set<Config> barred;  // for want of a kernel
  };

  Family& family_of(const Problem& problem, const Gpu& gpu);
  void preload(const Problem& problem, const Gpu& gpu);
  void load(Family& family, const Choice& choice, const Problem& problem, const Gpu& gpu);

  const RecentPlans recent_;
  const std::uint64_t tables_embedded_;
  const Policy policy_;
  const bool preloads_;
  const Catalog catalog_;
  const std::shared_ptr<Recorder> recorder_;  // may be null
  std::shared_mutex mutex_;                   // over the families and all that is in them
  std::map<std::pair<Problem, int>, Family> families_;
};

}  // namespace redux::core
