#include "runtime/src/launch/library.hpp"

#include <atomic>
#include <mutex>

#include "runtime/src/environment.hpp"
#include "runtime/src/launch/kernel_store.hpp"

namespace redux::core {

namespace {

std::atomic<std::uint64_t> libraries_made = 0;

}  // namespace

Library::Library(const Sources& sources)
    : serial_(++libraries_made), catalog_(read_sources(sources)) {}

Library& Library::process_default() {
  static auto& library = *new Library(Sources{});
  return library;
}

std::pair<Plan, Choice> Library::plan(const Problem& problem, const Gpu& gpu) {
  while (true) {
    std::shared_lock lock(mutex_);
    if (const auto family = families_.find({problem.at_size(0), gpu.ordinal});
        family != families_.end()) {
      const auto& [lookup, kernels] = family->second;
      const Choice choice = lookup.choose(problem.size);
      if (const auto found = kernels.find(choice.config); found != kernels.end()) {
        return {{problem, choice.config, &gpu, found->second.tuned, found->second.stateless},
                choice};
      }
    }
    lock.unlock();
    load(problem, gpu);
  }
}

const Plan& Library::recent_plan(const Problem& problem, const Gpu& gpu) {
  thread_local std::pair<std::uint64_t, Plan> recent{};
  auto& [serial, made] = recent;
  if (serial != serial_ || made.gpu != &gpu || made.problem != problem)
    recent = {serial_, plan(problem, gpu).first};
  return made;
}

// Compiles outside the lock, so that calls whose kernels are loaded go on meanwhile.
void Library::load(const Problem& problem, const Gpu& gpu) {
  const Lookup lookup(catalog_, problem.at_size(0), gpu.model);
  const Choice choice = lookup.choose(problem.size);
  log(fmt::format("{}: {}; {}", describe(problem), describe(choice.config), reason(choice)));
  const Kernels kernels{obtain_kernel(problem, choice.config, catalog_, gpu),
                        obtain_kernel(problem, stateless(choice.config), catalog_, gpu)};

  const std::lock_guard lock(mutex_);
  const auto family = families_.try_emplace({problem.at_size(0), gpu.ordinal}, Family{lookup, {}});
  family.first->second.kernels.emplace(choice.config, kernels);
}

}  // namespace redux::core
