#include "runtime/src/library/library.hpp"

#include <atomic>
#include <mutex>

#include "runtime/src/library/advice.hpp"
#include "runtime/src/library/embedded_tables.hpp"
#include "runtime/src/library/kernel_store.hpp"
#include "runtime/src/select/repertoire.hpp"
#include "runtime/src/system/environment.hpp"

namespace redux::core {

Library::Library(const Sources& sources, Policy policy)
    : tables_embedded_(embedded_tables().additions()),
      policy_(tightened_by_environment(policy)),
      preloads_(policy_.may_compile && !is_switched_on("REDUX_NO_PRELOAD")),
      catalog_(read_sources(sources)),
      recorder_(Recorder::from_environment()) {}

// One that is replaced is never freed, since other threads may be using it.
Library& Library::process_default() {
  static std::atomic<Library*> current = nullptr;
  static std::mutex making;
  const auto is_current = [](const Library* library) {
    return library && library->tables_embedded_ == embedded_tables().additions();
  };
  if (Library* library = current; is_current(library)) return *library;
  const std::lock_guard lock(making);
  if (!is_current(current)) current = new Library({}, {});
  return *current;
}

std::pair<Plan, Choice> Library::plan(const Problem& problem, const Gpu& gpu) {
  Family& family = family_of(problem, gpu);
  const auto is_barred = [&family](const Config& config) { return family.barred.contains(config); };
  while (true) {
    std::shared_lock lock(mutex_);
    const Choice choice = policy_.choose(family.lookup, problem.shape, is_barred);
    if (!policy_.accepts(choice, problem.shape)) {
      fail_demand(policy_.demand, problem, gpu.model, reason(choice));
    }
    if (const auto found = family.kernels.find(choice.config); found != family.kernels.end()) {
      return {{problem, choice.config, &gpu, found->second.tuned, found->second.stateless}, choice};
    }
    const bool is_last_resort = !choice.series || is_barred(choice.config);
    lock.unlock();

    try {
      load(family, choice, problem, gpu);
    } catch (const Error& error) {
      if (is_last_resort || error.status() != REDUX_ERROR_NO_KERNEL) throw;
      log(fmt::format("passing over {}: {}", describe(choice.config), error.what()));
      const std::lock_guard barring(mutex_);
      family.barred.insert(choice.config);
    }
  }
}

const Plan& Library::recent_plan(const Problem& problem, const Gpu& gpu) {
  return recent_.get(problem, gpu, [&] {
    if (recorder_) recorder_->add(problem);
    preload(problem, gpu);
    return plan(problem, gpu).first;
  });
}

std::set<Shape> Library::tuned_shapes(const Problem& problem, const Gpu& gpu) {
  return family_of(problem, gpu).lookup.tuned_shapes();
}

Library::Family& Library::family_of(const Problem& problem, const Gpu& gpu) {
  const std::pair key(problem.family(), gpu.ordinal);
  {
    const std::shared_lock lock(mutex_);
    if (const auto found = families_.find(key); found != families_.end()) return found->second;
  }
  Lookup lookup(catalog_, key.first, gpu.model);
  const std::lock_guard lock(mutex_);
  return families_.try_emplace(key, std::move(lookup)).first->second;
}

// A map's first call has no time to spare, and under a demand no prediction is ever used.
void Library::preload(const Problem& problem, const Gpu& gpu) {
  if (!preloads_ || info(problem.op).map || policy_.demand != REDUX_DEMAND_ANY) return;
  Family& family = family_of(problem, gpu);
  std::call_once(family.preloading, [&] {
    std::vector configs = repertoire(family.lookup, problem.shape.layout);
    configs.insert(configs.begin(), family.lookup.choose(problem.shape).config);
    preload_kernels(problem, configs, catalog_, gpu);
  });
}

// Compiles outside the lock, so that calls whose kernels are loaded go on meanwhile.
void Library::load(Family& family, const Choice& choice, const Problem& problem, const Gpu& gpu) {
  log(fmt::format("{}: {}; {}", describe(problem), describe(choice.config), reason(choice)));
  const auto obtain = [&](const Config& config) {
    return obtain_kernel(problem, config, catalog_, gpu, policy_.may_compile);
  };
  // Most calls never run the twin, and a new map's first call has no time to compile it.
  const Config twin = stateless(choice.config);
  const bool puts_off_twin = info(problem.op).map && policy_.may_compile && twin != choice.config &&
                             stored_cubins(problem, twin, catalog_, gpu.model.arch).empty();
  const Kernels kernels{obtain(choice.config), puts_off_twin ? Kernel{} : obtain(twin)};
  const std::lock_guard lock(mutex_);
  family.kernels.emplace(choice.config, kernels);
}

}  // namespace redux::core
