#include "tuner/deploy/required_kernels.hpp"

#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/library/kernel_store.hpp"
#include "runtime/src/library/sources.hpp"
#include "runtime/src/problem/cuda_version.hpp"
#include "runtime/src/select/repertoire.hpp"
#include "tuner/report/progress.hpp"
#include "tuner/search/compile_pool.hpp"

namespace redux::tuner {
namespace {

void add_needs(RequiredKernels& needs, const Catalog& catalog, const Problem& problem,
               const Device& device) {
  for (const Config& chosen : repertoire(Lookup(catalog, problem, device), problem.shape.layout)) {
    for (const Config& config : {chosen, stateless(chosen)}) {
      needs.try_emplace({kernel_name(problem, config), device.arch},
                        RequiredKernel{problem, config});
    }
  }
}

// A batch of one is a flat input.
Coverage with_batches_of_one(const Coverage& coverage) {
  Coverage all = coverage;
  for (const auto& [family, arch] : coverage) {
    if (family.shape.layout == Layout::rows || family.shape.layout == Layout::columns)
      all.emplace(family.at(0), arch);
  }
  return all;
}

std::vector<Problem> in_every_state(Problem family) {
  std::vector<Problem> problems;
  for (const auto& input : input_states) {
    family.input = input.id;
    for (const Mode mode : family.kindred_modes()) problems.push_back(family.in_mode(mode));
  }
  if (family.mode == REDUX_MODE_EXACT) problems.push_back(rounding_of(state_of(family)));
  return problems;
}

std::vector<Device> devices_of(const Catalog& catalog, int arch) {
  std::vector<Device> devices = catalog.devices();
  std::erase_if(devices, [&](const Device& device) { return device.arch != arch; });
  return devices;
}

// Whether NVRTC is here, and would do better than the stored cubin.
bool can_improve_on(const db::Cubin& cubin, const RequiredKernel& need, int arch) try {
  return !arch_objection(arch) &&
         (!is_fresh(cubin, need.problem, need.config) || cubin.arch != arch ||
          major_of(nvrtc_version(arch)) < cubin.cuda_major);
} catch (const Error&) {
  return false;
}

}  // namespace

RequiredKernels required_kernels(const db::Table& table, const Coverage& coverage) {
  const Catalog nothing;
  Catalog alone;
  Catalog with_shipped;
  alone.add("", table);
  with_shipped.add("", table);
  add_shipped(with_shipped);

  RequiredKernels needs;
  for (const auto& [family, arch] : with_batches_of_one(coverage)) {
    std::vector<Device> devices = devices_of(alone, arch);
    if (devices.empty()) devices = devices_of(with_shipped, arch);
    for (const Problem& problem : in_every_state(family)) {
      add_needs(needs, nothing, problem, {.arch = arch});
      for (const Device& device : devices) {
        add_needs(needs, alone, problem, device);
        add_needs(needs, with_shipped, problem, device);
      }
    }
  }
  return needs;
}

Coverage untuned_coverage(const db::Table& table) {
  Coverage coverage;
  for (const db::Cubin& cubin : table.cubins) {
    if (const auto family = family_of_kernel(cubin.kernel)) coverage.emplace(*family, cubin.arch);
  }
  for (const db::Winner& winner : table.winners) {
    if (auto problem = from_record(winner.problem)) {
      problem->input = REDUX_INPUT_COLD;
      coverage.erase({problem->family().strictest(), winner.device.arch});
    }
  }
  return coverage;
}

std::vector<db::Cubin> cubins_for(const RequiredKernels& needs, const Catalog& stored) {
  CompilePool pool(CompilePool::Where::in_processes);
  std::vector<db::Cubin> cubins;
  std::vector<FutureCubin> compiles;
  for (const auto& [key, need] : needs) {
    const auto found = stored_cubins(need.problem, need.config, stored, key.second);
    if (found.empty() || can_improve_on(*found.front(), need, key.second)) {
      compiles.push_back(pool.submit(need.problem, need.config, key.second));
    } else {
      cubins.emplace_back(*found.front()).arch = key.second;
    }
  }
  Progress progress(compiles.size(), double(compiles.size()));
  for (const FutureCubin& compile : compiles) {
    cubins.push_back(await(compile, [&] { progress.tick(); }));
    progress.advance(1, "compiled " + cubins.back().kernel);
  }
  return cubins;
}

std::vector<db::Cubin> refreshed_cubins(const std::string& file, const db::Table& table) try {
  Catalog stored;
  stored.add(file, table);
  Coverage coverage = untuned_coverage(table);
  for (const Series& series : stored.series()) coverage.emplace(series.problem, series.device.arch);
  return cubins_for(required_kernels(table, coverage), stored);
} catch (const Error& error) {
  fail(error.status(), "{}: its kernels must be compiled again for this release, but {}", file,
       error.what());
}

}  // namespace redux::tuner
