#include "runtime/src/library/kernel_store.hpp"

#include <algorithm>
#include <atomic>
#include <future>
#include <map>
#include <mutex>
#include <set>
#include <thread>
#include <tuple>

#include "runtime/src/cuda/blame.hpp"
#include "runtime/src/cuda/module.hpp"
#include "runtime/src/jit/compiler.hpp"
#include "runtime/src/jit/nvrtc.hpp"
#include "runtime/src/jit/source.hpp"
#include "runtime/src/library/advice.hpp"
#include "runtime/src/problem/arch.hpp"
#include "runtime/src/system/environment.hpp"

namespace redux::core {
namespace {

// Kernels are never unloaded, so libraries that come and go must share them.
class LoadedKernels {
 public:
  static LoadedKernels& instance() {
    static auto& kernels = *new LoadedKernels;
    return kernels;
  }

  Kernel load(const Problem& problem, const Config& config, const db::Cubin& cubin,
              const Gpu& gpu) {
    const std::lock_guard lock(mutex_);
    const Key key{cubin.kernel, cubin.templates, gpu.ordinal};
    if (!kernels_.contains(key)) kernels_.emplace(key, load_kernel(problem, config, cubin.image));
    return kernels_.at(key);
  }

  std::optional<Kernel> find_fresh(const Problem& problem, const Config& config, const Gpu& gpu) {
    const Key key{kernel_name(problem, config), source_hash(problem, config), gpu.ordinal};
    const std::lock_guard lock(mutex_);
    const auto found = kernels_.find(key);
    if (found == kernels_.end()) return std::nullopt;
    return found->second;
  }

 private:
  using Key = std::tuple<std::string, std::string, int>;
  std::mutex mutex_;
  std::map<Key, Kernel> kernels_;
};

// A config for each kernel that a call would have to compile.
std::vector<Config> lacking_code(const Problem& problem, const std::vector<Config>& configs,
                                 const Catalog& catalog, const Gpu& gpu) {
  std::set<std::string> names;
  std::vector<Config> lacking;
  for (const Config& chosen : configs) {
    for (const Config& config : {chosen, stateless(chosen)}) {
      if (!names.insert(kernel_name(problem, config)).second) continue;
      const auto stored = stored_cubins(problem, config, catalog, gpu.model.arch);
      if ((stored.empty() || !is_fresh(*stored.front(), problem, config)) &&
          !LoadedKernels::instance().find_fresh(problem, config, gpu)) {
        lacking.push_back(config);
      }
    }
  }
  return lacking;
}

std::vector<db::Cubin> compile_side_by_side(const Problem& problem,
                                            const std::vector<Config>& configs, int arch) {
  // A process's first compile runs alone, so let that be a short one.
  if (!std::ranges::all_of(configs, [&](const Config& config) {
        return is_cached(kernel_name(problem, config), kernel_source(problem, config), arch);
      })) {
    check_nvrtc(arch);
  }
  std::vector<db::Cubin> cubins(configs.size());
  std::atomic<std::size_t> taken = 0;
  const auto work = [&] {
    for (std::size_t i = 0; (i = taken++) < configs.size();)
      cubins[i] = compile_kernel(problem, configs[i], arch);
  };
  std::vector<std::future<void>> helpers;
  while (helpers.size() + 1 <
         std::min<std::size_t>(configs.size(), std::thread::hardware_concurrency()))
    helpers.push_back(std::async(work));
  work();
  for (std::future<void>& helper : helpers) helper.get();
  return cubins;
}

}  // namespace

std::vector<const db::Cubin*> stored_cubins(const Problem& problem, const Config& config,
                                            const Catalog& catalog, int arch) {
  std::vector<const db::Cubin*> found;
  for (const db::Cubin& cubin : catalog.cubins(kernel_name(problem, config))) {
    if (runs_on(cubin.arch, arch)) found.push_back(&cubin);
  }
  std::ranges::stable_sort(found, {}, [&](const db::Cubin* cubin) {
    return std::tuple(!is_fresh(*cubin, problem, config), -cubin->arch, cubin->cuda_major);
  });
  return found;
}

Kernel obtain_kernel(const Problem& problem, const Config& config, const Catalog& catalog,
                     const Gpu& gpu, bool may_compile) {
  LoadedKernels& loaded = LoadedKernels::instance();
  const auto load = [&](const db::Cubin& cubin) {
    check_driver_loads(cubin.cuda_major);
    return loaded.load(problem, config, cubin, gpu);
  };
  std::string stored_cause = "no table has its cubin";
  const auto load_stored = [&](bool fresh) -> std::optional<Kernel> {
    for (const db::Cubin* cubin : stored_cubins(problem, config, catalog, gpu.model.arch)) {
      try {
        if (is_fresh(*cubin, problem, config) == fresh) return load(*cubin);
      } catch (const Error& error) {
        if (error.status() != REDUX_ERROR_NO_KERNEL && !blames_image(error.cuda_error())) throw;
        stored_cause = fmt::format("the stored cubin does not load ({})", error.what());
        log(fmt::format("{}: {}", cubin->kernel, stored_cause));
      }
    }
    return std::nullopt;
  };

  if (const auto kernel = load_stored(/*fresh=*/true)) return *kernel;
  try {
    if (!may_compile) fail(REDUX_ERROR_NO_KERNEL, "compiling is forbidden");
    if (const auto kernel = loaded.find_fresh(problem, config, gpu)) return *kernel;
    return load(compile_kernel(problem, config, gpu.model.arch));
  } catch (const Error& error) {
    if (const auto kernel = load_stored(/*fresh=*/false)) return *kernel;
    if (error.status() != REDUX_ERROR_NO_KERNEL) throw;
    if (const auto table = table_to_refresh(problem, gpu.model.arch, catalog)) {
      fail(REDUX_ERROR_NO_KERNEL, "no kernel for {}: {}. {}", describe(problem), error.what(),
           advice_to_refresh(*table));
    }
    fail(REDUX_ERROR_NO_KERNEL,
         "no kernel for {}: {}, and {}. On a machine with NVRTC, `{}` makes a table that has one; "
         "name it in REDUX_TABLES",
         describe(problem), stored_cause, error.what(),
         command_to_compile(problem, gpu.model.arch));
  }
}

void preload_kernels(const Problem& problem, const std::vector<Config>& configs,
                     const Catalog& catalog, const Gpu& gpu) try {
  constexpr std::size_t most = 12;  // that compile in about a second
  std::vector<Config> lacking = lacking_code(problem, configs, catalog, gpu);
  lacking.resize(std::min(lacking.size(), most));
  const std::vector<db::Cubin> cubins = compile_side_by_side(problem, lacking, gpu.model.arch);
  for (std::size_t i = 0; i < lacking.size(); ++i) {
    check_driver_loads(cubins[i].cuda_major);
    LoadedKernels::instance().load(problem, lacking[i], cubins[i], gpu);
  }
} catch (const Error& error) {
  log(fmt::format("not preloading {}: {}", describe_family(problem), error.what()));
}

}  // namespace redux::core
