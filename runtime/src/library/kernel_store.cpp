#include "runtime/src/library/kernel_store.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <tuple>

#include "runtime/src/cuda/blame.hpp"
#include "runtime/src/cuda/module.hpp"
#include "runtime/src/jit/compiler.hpp"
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

}  // namespace redux::core
